"""Times and memory: of training, of a parse, of a server and of large lexicons."""
