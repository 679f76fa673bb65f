"""Grades as HTML, CSV, LaTeX and plots. The tables that they draw are in `lpe.grading.tables`."""
