"""Runs the C harness inside Python, with Python functions as variants."""
