# CPack runs this first. A package is for handing on, so it may not lack a notice.
if(CPACK_WHITTLE_MISSING_NOTICES)
  message(FATAL_ERROR "No licence notice was found for: ${CPACK_WHITTLE_MISSING_NOTICES}. "
    "Put each in FOLDER/LIBRARY/copyright, and configure with -DWHITTLE_NOTICE_DIR=FOLDER.")
endif()
