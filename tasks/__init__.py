"""The steps of the method, one package each."""
