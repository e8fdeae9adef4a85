"""Results as pages, figures, LaTeX and saved folders."""
