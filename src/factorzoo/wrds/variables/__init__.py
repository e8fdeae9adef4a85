"""The 85 variables of Chinco, Neuhierl and Weber (2019), each declared once."""

from factorzoo.wrds.variables import daily, investment, monthly, operations, valuation

MONTHLY = monthly.VARIABLES
DAILY = daily.VARIABLES
ANNUAL = valuation.VARIABLES + operations.VARIABLES + investment.VARIABLES
ALL = tuple(sorted(MONTHLY + DAILY + ANNUAL, key=lambda variable: variable.number))
