// Linked into every program of a sanitized build, to keep the drivers' own faults out of the results.

extern "C" {

// Libraries stay loaded. Otherwise what a driver keeps in its globals looks leaked, and stack traces lose their names.
[[gnu::visibility("default")]] int dlclose(void* /*library*/) { return 0; }

// lavapipe leaks a little for each shader that it compiles. The recording driver checks what the layer must destroy.
[[gnu::visibility("default"), gnu::weak]] const char* __lsan_default_suppressions() {
  return "leak:libvulkan_lvp.so\nleak:createIntelJITEventListener\n";
}

[[gnu::visibility("default")]] const char* __lsan_default_options() { return "print_suppressions=0"; }

}  // extern "C"
