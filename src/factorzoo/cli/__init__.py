"""The command line: one thin shell per public function."""
