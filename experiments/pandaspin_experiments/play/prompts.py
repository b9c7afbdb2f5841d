"""The question that a person is asked, and its answers. A text agent reads the same words."""

from pandaspin_env.render.questions import answer_words, question_words

__all__ = ["answer_words", "question_words"]
