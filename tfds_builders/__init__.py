"""One TFDS builder for each data set. Importing this package doesn't import TFDS."""

BUILDERS = {
    "code_views": "functions of real code, each with the subwords of its compiler-made views",
    "function_names": "functions with their names hidden",
    "typed_functions": "TypeScript and Python functions with their annotations hidden",
    "code_edits": "small edits of code with their context, from git histories",
    "text_edits": "revised sentences, from git histories and files of edits",
    "synthetic_edits": "random tree rewrites, each applied at several places in real code",
    "fixer_edits": "edits by ESLint's and Roslyn's fixers, labelled, for evaluation only",
    "flashfill": "synthetic string programs, each with shown and assessed examples",
}
