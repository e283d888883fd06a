# The programs that are installed.
add_subdirectory(cli)
add_subdirectory(lv2)
