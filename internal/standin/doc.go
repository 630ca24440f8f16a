// Package standin is a scripted stand-in for agy, for tests and benchmarks. It
// is as strict as agy about flags, schemas and long prompts, and keeps
// conversations under $HOME/.gemini/antigravity-cli. It calls no model.
//
// # Scripts
//
// A prompt may hold a bash script, in a fenced block that starts a line:
//
//	```standin
//	if [ "$TURN" = 1 ]; then fail quota 2s; fi
//	echo hello > hello.txt
//	```
//
// The last such block wins, and the conversation remembers it until a later
// prompt brings another. Each turn runs it in the working folder (or, without
// --add-dir, in agy's scratch folder), with its output on stderr and its exit
// status ignored. Deny rules do not stop it. It has these variables:
//
//	TURN          counts the conversation's prompts from 1, failed ones too
//	PROMPT_FILE   holds this turn's prompt
//	CONVERSATION  is the id
//	ARGS          is the command line, an argument a line
//
// When the script ends, or if there is none, the turn succeeds with 100 input
// and 20 output tokens, and with what the schema asks for: a valid report, an
// approving review, or with no schema a line of text. These functions shape it:
//
//	say TEXT        the agent says a line
//	tool COMMAND…   runs a command as a tool step
//	report JSON     is the structured answer, valid or not
//	no_report       there is no structured answer
//	tokens IN OUT   is the turn's usage
//	retry           a model request failed and is tried again
//	raw LINE        prints a line on stdout as it is
//	stale_report    the result repeats the last turn's answer, with no finish step
//	stale_error     the good turn's result repeats an old quota error
//	artifact_error  the good turn's result is the "not a valid artifact path" error
//	forget          the conversation is unknown to the next turn
//	linger          the process stays on after its result
//	stubborn        it ignores SIGTERM and --print-timeout from here on
//	hang            waits for ever
//
// "fail KIND [ARG]" ends the turn at once:
//
//	quota [2s]      a spent quota, which resets after that long (1h)
//	credits         no credits, and no reset time
//	auth            an expired login
//	signed_out      no login; before init if the script has "# no init"
//	rate_limit, network, outage, bad_model
//	error [TEXT]    any other error
//	timeout         its own timeout, as an error
//	quiet_timeout   its own timeout, as SUCCESS with exit 0
//	denied          SUCCESS with a denied action and no answer
//	empty           SUCCESS with no answer
//	crash [CODE]    exits (1) with no result; what it said is in the transcript
//
// The init event comes before the script runs. If the script has the line
// "# no init", it waits for the first step instead, so that "hang" is silent and
// "fail crash 0" prints nothing.
//
// # Probes
//
// --version prints 1.5.14, and "-p /usage" a quota with 75% of five hours and
// 90% of the week left. Two files in $HOME/.gemini/antigravity-cli change that:
// standin-version holds another version (one before 1.4.10 lacks --settings),
// and standin-usage holds signed_out, api_key, hang or text.
package standin
