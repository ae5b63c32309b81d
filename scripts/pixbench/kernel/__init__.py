"""Turns a file that a user brings into binaries that hold its kernel."""
