/* Reducing an angle of any size, for which the kernels' few digits of pi are not enough. */
#pragma once

/* Each takes a finite angle beyond 2^20, and gives one within a quarter turn whose sine is the same
 * as its sine, or as minus its cosine. */
double angle_for_sine(double angle);
double angle_for_cosine(double angle);
