"""From a trial to messages, and from a reply to a verdict. Nothing here makes a call."""
