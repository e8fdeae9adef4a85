"""The spanning scan of Chib, Xiao and Zhao (2025), on arrays."""
