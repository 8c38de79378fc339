"""The wide benchmark: its cases, and a module for each program that can do some of them. features.py runs it."""
