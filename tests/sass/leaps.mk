# The tests of extrapolation run machine code written by hand.
$(addprefix $(BUILD)/tests/sass/test_,leaps slopes spills): $(BUILD)/tests/sass/written.o
