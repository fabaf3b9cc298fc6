"""One TFDS builder for each data set. Importing this package doesn't import TFDS."""

BUILDERS = {
    "code_views": "functions of real code, each with the subwords of its compiler-made views",
    "flashfill": "synthetic string programs, each with shown and assessed examples",
}
