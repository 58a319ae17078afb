package precision

// Every 64-bit ARM processor has NEON.
const hasVectors = true
