"""Questions about labelled data itself: is it separable, and can its labels be trusted?"""
