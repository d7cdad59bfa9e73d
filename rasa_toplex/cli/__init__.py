"""The toplex command, one module for each subcommand."""
