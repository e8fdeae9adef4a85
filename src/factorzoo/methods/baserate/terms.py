"""What the study and its report both name. A report imports this, and so loads no kernel."""

SIGNIFICANCE = 0.05
# The terms that the regressions on holdings control for.
CONTROLS = NOISE, SIZE = "forecast noise", "size of forecast"
