"""Lessons: their files, their goals, and the checking of homework. They are data, never code."""
