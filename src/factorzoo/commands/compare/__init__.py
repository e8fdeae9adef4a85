"""`compare`: which factor model is better?"""
