# The command and the short example programs.
add_subdirectory(cli)
