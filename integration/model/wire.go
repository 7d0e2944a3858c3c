package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

type request struct {
	Tools    json.RawMessage `json:"tools"`
	Messages []struct {
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
	} `json:"messages"`
}

func (r request) turn(arrived time.Time) Turn {
	turn := Turn{Tools: string(r.Tools), Arrived: arrived}
	lastAnswer := -1
	for i, message := range r.Messages {
		if message.Role == "assistant" {
			lastAnswer = i
		}
	}
	for i, message := range r.Messages {
		switch {
		case message.Role == "system":
			turn.System += text(message.Content)
		case i <= lastAnswer:
		case message.Role == "tool":
			turn.Results = append(turn.Results, text(message.Content))
		default:
			turn.Notes = append(turn.Notes, text(message.Content))
		}
	}
	return turn
}

// text returns plain content as it is, and content with images as its JSON.
func text(content json.RawMessage) string {
	var plain string
	if json.Unmarshal(content, &plain) != nil {
		return string(content)
	}
	return plain
}

type answer struct {
	Content   string     `json:"content,omitempty"`
	ToolCalls []toolCall `json:"tool_calls,omitempty"`
}

type toolCall struct {
	Index    int      `json:"index"`
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func writeAnswer(w http.ResponseWriter, reply answer) {
	delta, err := json.Marshal(reply)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	reason := "stop"
	if len(reply.ToolCalls) > 0 {
		reason = "tool_calls"
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":%s}]}

data: {"choices":[{"index":0,"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":1,"completion_tokens":1}}

data: [DONE]

`, delta, reason)
}
