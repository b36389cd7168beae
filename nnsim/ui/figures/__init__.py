"""Views as files: pictures, vector figures and animations."""
