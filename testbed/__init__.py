"""Generated data, independent checks and rigs that tests and benchmarks both use."""
