name: Double
type: scoring
