# What the responses of chat-completions servers mean. Letter case is ignored throughout.

# The first rule that fits an error holds, and it fits when each of its conditions does:
#   statuses  the HTTP status, or the one that an error inside a 200 names
#   codes     regular expressions, one of which is the whole of a code or a type in the error
#   words     regular expressions, one of which is in the server's own message
#   delayed   the server says how long to wait
#   page      the response is a web page, as a proxy or a firewall sends
# refused, too_long and truncated are about one prompt, and are stored. retry is tried again. The
# rest are faults of the set-up, and stop the run.
errors:
  # By status.
  - {means: gateway, statuses: [401], page: true}
  - {means: bad_key, statuses: [401]}
  - {means: proxy, statuses: [407]}
  - {means: redirect, statuses: [301, 302, 303, 307, 308]}

  # By code and type.
  - means: no_quota
    codes:
      - insufficient_(quota|credits|balance|funds)
      - billing_\w+
      - budget_exceeded  # LiteLLM
      - token_limit_exceeded  # OpenRouter's cap on credit
      - \w*perday.*  # Gemini's daily quotas
      - arrearage  # DashScope
      - exceeded_current_quota_error  # Moonshot
      - "1113"  # Zhipu
  - {means: over_plan, statuses: [413], codes: [rate_limit\w*, tokens]}
  - means: too_long
    codes:
      - context_(length|window)_exceeded(_error)?
      - exceed_context_size_error  # llama.cpp
      - string_(above_max_length|too_long)
      - (payload|request)_too_large
      - "1261"  # Zhipu
  - {means: truncated, codes: [max_tokens_exceeded]}
  - means: refused
    codes:
      - content_(filter|filtered|policy_violation|blocked)
      - invalid_prompt
      - refusal
      - moderation_blocked
      - responsibleaipolicyviolation  # Azure
      - data_?inspection_?failed  # DashScope
      - \w*sensitive_?(content|words)_?detected.*
      - "1301"  # Zhipu
  - {means: retry, codes: [json_validate_failed, tool_use_failed, output_parse_failed]}
  - {means: bad_key, codes: [invalid_api_key, api_key_invalid, authentication(_error)?]}
  - {means: no_model, codes: [model_(not_found|decommissioned|not_available), deploymentnotfound]}
  - {means: blocked, codes: [forbidden, access_terminated, account_deactivated, unsupported_country\w*]}
  - means: rejected
    codes: [extra_forbidden, (unknown|unsupported)_(parameter|value), invalid_(type|json_schema)]

  # By wording. The set-up's come first, since they may name a filter or the context window.
  - {means: over_plan, statuses: [413, 429], words: ["request too large.*(per min|tpm)"]}
  - {means: no_quota, statuses: [429], words: [free-models-per-day]}
  - {means: retry, statuses: [402, 429], delayed: true}
  - {means: retry, statuses: [429], codes: [resource_exhausted]}
  - means: no_quota
    statuses: [400, 403, 429]
    words:
      - exceeded your current quota
      - insufficient[ _](quota|credits|balance|funds)
      - credit balance is too low
      - budget has been exceeded
      - (reached|exceeded) .{0,30}(spending|usage) limit
      - key limit exceeded
  - {means: no_quota, statuses: [402]}
  - {means: retry, statuses: [408, 409, 425, 429, 498, 499]}
  - means: blocked
    statuses: [400, 403]
    words:
      - (resource|account|organi[sz]ation|project|key|access) (has been|was|is) (\w+ )?(blocked|suspended|disabled|deactivated|terminated|banned|flagged|restricted)
  - means: no_memory
    words: [requires more (system|gpu) memory, (unable|failed) to load (the )?model]
  - means: rejected
    statuses: [400, 422]
    words:
      - (unrecognized|unknown|unsupported|unexpected) (request )?(argument|parameter|field|name|value|keyword)
      - extra inputs are not permitted
      - max_\w*tokens\W* (must|should|cannot) be (less|at most|greater than max)
      - supports at most \d+ completion tokens
      - range of max_tokens
  - {means: rejected, statuses: [500], words: ["'loc': \\('body', "]}  # llama-cpp-python
  - means: truncated
    statuses: [400]
    words: [max_tokens or model output limit was reached]
  - means: too_long
    statuses: [400, 422, 500]
    words:
      - (prompt|input) (is )?too long
      - maximum (context|prompt|model) length
      - (request|input|prompt)\b.{0,80}(exceed|longer|greater|larger).{0,60}context[ _](length|window|size|limit)
  - means: too_long
    statuses: [400, 422]
    words:
      - context[ _]?(length|window|size).{0,20}(exceed|is only|overflow)
      - (exceed|greater than|longer than).{0,40}context[ _](length|window|size|limit)
      - context (length of only|overflows)
      - exceeds the maximum number of tokens  # Gemini
      - exceeded model token limit  # Moonshot
      - reduce the length of the (messages|prompt)
      - range of input length should be  # DashScope
      - "`inputs` (tokens \\+ `max_new_tokens` must be|must have less than)"  # Together, TGI
      - max_(completion_)?tokens must be at least 1, got (-\d|0)  # vLLM
      - too many (input )?tokens
      - (prompt|input) has \d+ tokens.{0,60}(at most|maximum|limit)  # transformers serve
  - {means: too_long, statuses: [413]}
  - means: refused
    statuses: [400, 403, 422, 451]
    words:
      - content[ _](filter|policy|management)
      - (input|prompt|content|request|message|output) (was|is|has been) flagged
      - requires moderation
      - "request blocked(:| by)"  # OpenRouter's guardrails
      - violated guardrail
      - content exists risk  # DeepSeek
      - (inappropriate|sensitive|unsafe|prohibited)[ _]content
      - content violates|safety_check_type  # xAI
      - considered high risk  # Moonshot
      - (input|output) new_sensitive  # MiniMax
  - {means: refused, statuses: [500], words: ['"blockreason": ?"']}  # Gemini's, through Portkey
  - means: no_model
    statuses: [400, 403, 422]
    words: [(unknown|invalid|not a valid) model, pinned to, "model.{0,200}(not found|not exist)"]
  - {means: bad_key, statuses: [400], words: ["api[ _-]?key"]}

  # By status again. What fits no rule is retry from 500 up, and rejected below that.
  - {means: gateway, statuses: [403], page: true}
  - {means: bad_key, statuses: [403]}
  - {means: no_model, statuses: [404]}

# A reply that ends in error, or in any other way, is unfinished and is tried again. Where a gateway
# says stop and also gives the provider's own reason, that one holds if it is listed here.
finish_reasons:
  error: ['\w*error', abort(ed)?, cancell?ed, timeout, insufficient_system_resource, 'malformed_\w+']
  ok: [stop, eos, eos_token, end_turn, stop_sequence, complete, tool_calls, tool_use, function_call]
  truncated:
    - length|model_length|max_tokens|max_output_tokens|model_context_window_exceeded
    - repetition  # vLLM has cut off a reply that was looping
  refused:
    - content_filter.*
    - refusal
    - guardrail_intervened
    - sensitive
    - safety|recitation|prohibited_content|blocklist|spii  # Gemini

# A gateway has answered from its own cache where header fits a header's whole name, and hit is in
# its value. Both are regular expressions. bypass holds the request fields that get past the cache.
caches:
  - {header: x-litellm-cache-key, hit: ., bypass: {cache: {no-cache: true}}}
  # Such as x-cache and x-portkey-cache-status. A model's cache of prompts still samples anew.
  - {header: '(?!.*(prompt|prefix|context|kv))([\w-]+-)?cache(-status)?', hit: 'hit\b'}
