# What has become of hosted models, as of December 2026. `plan` warns of each one that a study names.
# The facts come from providers' notices and public model lists. No provider was called.
claude-3-haiku-20240307: {retired: 2026-04-20}
gemini-2.0-flash-lite: {retired: 2026-06-01}
gpt-5-chat-latest: {retired: 2026-07-23}
gpt-4o-mini: {retired: 2027-01-14}
gemini-2.5-pro: {retired: 2026-12-01, rerouted_to: gemini-3.8-flash}
gemini-2.5-flash: {retired: 2026-12-01, rerouted_to: gemini-3.5-flash-lite}
mistralai/mixtral-8x7b-instruct: {unlisted: "OpenRouter's list of July 2026"}
mistralai/mistral-7b-instruct-v0.3: {unlisted: "OpenRouter's list of July 2026"}
