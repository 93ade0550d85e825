// Branches, and the instructions that only the passes after selection emit.
