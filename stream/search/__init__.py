"""Search the archive by meaning, by picture and by text. The console and `mediawatch search` share it."""
