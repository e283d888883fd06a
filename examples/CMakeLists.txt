# The command and the short example programs.
