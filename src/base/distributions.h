/* The distributions behind intervals and tests. */
#pragma once

/* The t within which Student's distribution has the share `level`, on both sides of 0. `freedom` is
 * a whole number, or infinite for the normal distribution. NaN without any. */
double student_quantile(double level, double freedom);

/* How many standard deviations of a normal variable a chi-squared is as unlikely as: negative if it
 * is too small. */
double chi_squared_deviations(double chi_squared, double freedom);
