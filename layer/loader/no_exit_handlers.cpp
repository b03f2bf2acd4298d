// The linker sends the library's registrations of static destructors here, those of SPIRV-Tools included. The library
// is never unloaded, so they could run only at exit, when other threads may still be validating. For work at exit, use
// [[gnu::destructor]].
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
