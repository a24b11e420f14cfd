"""The workspace: the server where a team keeps the decisions that it can make again."""
