"""Terms, their sorts and binding, and what can be claimed. Imports nothing else of derivekit."""
