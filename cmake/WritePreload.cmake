# Run by Preload.cmake: writes the file LIBRARY as a C array.
file(READ ${LIBRARY} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE clock_library.c "#include \"world/real/redis/preload/clock.h\"

const unsigned char clock_library[] = {${bytes}};
const size_t clock_library_size = sizeof clock_library;
")
