//go:build hosts

package hosts

import "strings"

// Every reply counts this many tokens.
const tokensIn, tokensOut = 100, 20

// protocol picks, by a request's path, how a move becomes server-sent events.
func protocol(path string) func(id string, turn move) []object {
	switch {
	case strings.HasSuffix(path, "/v1/messages"):
		return anthropicMessages
	case strings.HasSuffix(path, "/v1/responses"):
		return openAIResponses
	case strings.HasSuffix(path, "/v1/chat/completions"):
		return openAIChat
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return geminiContent
	}
	return nil
}

func anthropicMessages(id string, turn move) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": turn.text}, "end_turn"
	if turn.tool != "" {
		block = object{"type": "tool_use", "id": id, "name": turn.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(turn.args)}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"id": id, "type": "message", "role": "assistant", "model": "mock", "content": []object{},
			"usage": object{"input_tokens": tokensIn, "output_tokens": 0},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": tokensOut}},
		{"type": "message_stop"},
	}
}

func openAIResponses(id string, turn move) []object {
	item := object{"type": "message", "id": id, "role": "assistant", "content": []object{{"type": "output_text", "text": turn.text}}}
	if turn.tool != "" {
		item = object{"type": "function_call", "call_id": id, "name": turn.tool, "arguments": encode(turn.args)}
	}
	usage := object{"input_tokens": tokensIn, "output_tokens": tokensOut, "total_tokens": tokensIn + tokensOut}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id, "usage": usage}},
	}
}

func openAIChat(id string, turn move) []object {
	delta, stop := object{"role": "assistant", "content": turn.text}, "stop"
	if turn.tool != "" {
		call := object{"index": 0, "id": id, "type": "function", "function": object{"name": turn.tool, "arguments": encode(turn.args)}}
		delta, stop = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	usage := object{"prompt_tokens": tokensIn, "completion_tokens": tokensOut, "total_tokens": tokensIn + tokensOut}
	return []object{
		{"id": id, "choices": []object{{"index": 0, "delta": delta}}},
		{"id": id, "choices": []object{{"index": 0, "delta": object{}, "finish_reason": stop}}, "usage": usage},
	}
}

func geminiContent(_ string, turn move) []object {
	part := object{"text": turn.text}
	if turn.tool != "" {
		part = object{"functionCall": object{"name": turn.tool, "args": turn.args}}
	}
	return []object{{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": tokensIn, "candidatesTokenCount": tokensOut, "totalTokenCount": tokensIn + tokensOut},
	}}
}
