"""What compiling needs: the decorators, their cache, records and bit sets. It knows no rule."""
