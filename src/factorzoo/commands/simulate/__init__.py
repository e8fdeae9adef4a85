"""`factorzoo simulate`: how the estimators of the prior variance do when the truth is known."""
