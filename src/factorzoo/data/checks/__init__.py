"""What the numbers are: the checks that every series of returns passes, alone and with others."""
