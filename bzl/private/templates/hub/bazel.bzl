"""What this version of Bazel does. Only a repository rule can read the version."""

# The rules load the hub's copy of this file from their own repository.
visibility("public")

# Whether Bazel looks through a link to a directory when it checks an output directory.
FOLLOWS_DIRECTORY_LINKS = False
