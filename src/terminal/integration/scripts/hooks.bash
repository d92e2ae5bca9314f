# The marks and the load key for bash. integration.bash or nested.bash adds the way in which the host answers.
# shellcheck shell=bash disable=SC2016,SC2034,SC2154

__tandem_mark() {
  builtin printf '\e]7770;%s;%s\a' "$__tandem_secret" "$1" >|/dev/tty
}

__tandem_mark_with_text() {
  local text=${2//'%'/%25}
  text=${text//$'\a'/%07}
  text=${text//$'\n'/%0A}
  text=${text//$'\r'/%0D}
  __tandem_mark "$1;${text//$'\e'/%1B}"
}

__tandem_bind() {
  local keymap
  for keymap in emacs vi-insert vi-command; do
    builtin bind -m "$keymap" "$@"
  done
}

__tandem_add_hook() {
  [[ ${PROMPT_COMMAND[*]-} == *__tandem_prompt* ]] || PROMPT_COMMAND[7770]=$__tandem_prompt_hook
}

# The person's hooks may print. During an agent's command the end is marked before they run.
__tandem_add_end_hook() {
  [[ ${PROMPT_COMMAND[0]-} == "$__tandem_end_hook"* ]] || PROMPT_COMMAND[0]=$__tandem_end_hook${PROMPT_COMMAND[0]-}
}

__tandem_wrap_prompts() {
  local ready='${__tandem_ready-}' pause='${__tandem_pause-}' start='${__tandem_start-}'
  local more='${__tandem_more[__tandem_continued=1]-}' gap='\[\]' text
  if ! builtin shopt -q promptvars; then
    ready=$__tandem_ready pause=$__tandem_pause start=$__tandem_start more=${__tandem_more[1]}
  elif [[ ! -t 9 ]]; then
    # Prompts go to standard error, which no longer leads to the terminal.
    pause='' start='$(__tandem_mark start)'
  fi
  # An exported prompt brings an outer shell's additions with it.
  for text in "${__tandem_wrappers[@]}" "$ready" "$pause" "$start" "$more"; do
    [[ -n $text ]] || continue
    PS0=${PS0-} PS1=${PS1-} PS2=${PS2-}
    PS0=${PS0//"$text"/} PS1=${PS1//"$text"/} PS2=${PS2//"$text"/}
  done
  # A final dollar sign or backslash would join the text that follows.
  [[ ${PS1-} != *[\$\\] ]] || ready=$gap$ready
  __tandem_wrappers=("$ready" "$pause" "$start" "$more")
  PS0=$pause${PS0-}$start PS1=${PS1-}$ready PS2=$more${PS2-}
}

# With "set -v", bash has just printed the line ($1) that called this hook.
__tandem_disown_echo() {
  [[ $- != *v* ]] || __tandem_mark_with_text echoed "$1"
}

# An interactive bash says "exit" as it goes. Only this tells that line from a program's.
__tandem_announce_exit() {
  local status=$? word=exit TEXTDOMAIN=bash
  builtin set +x
  if ((BASH_SUBSHELL == 0)); then
    # With stopped jobs bash stays, and leaves only if the next command is the builtin itself.
    builtin unset -f exit
    __tandem_tried_exit=1
    ! builtin shopt -q login_shell || word=logout
    # In the person's language, as bash will have it.
    builtin eval "word=\$\"$word"$'\n"'
    [[ ! -t 9 || " ${FUNCNAME[*]} " == *' source '* ]] || __tandem_mark_with_text farewell "${word%$'\n'}"
  fi
  builtin return "$status"
}

__tandem_watch_exit() {
  if [[ -z $__tandem_tried_exit && ! -o posix ]] && ! builtin declare -F exit >/dev/null; then
    # shellcheck disable=SC2317
    function exit {
      { __tandem_announce_exit && :; } 9>&2 2>/dev/null
      builtin exit "$@"
    }
    builtin export -fn exit
  fi
  __tandem_tried_exit=''
}

__tandem_enter_agent_command() {
  __tandem_agent=1 __tandem_options=$- __tandem_shopts=$BASHOPTS __tandem_saved=()
  local pair name IFS=' '
  for pair in $__tandem_command_variables; do
    name=${pair%%=*}
    [[ -z ${!name+set} ]] || __tandem_saved[$name]=${!name@A}
    builtin export "${pair?}"
  done
  builtin set +H
  builtin shopt -s interactive_comments
  __tandem_watch_exit
  __tandem_add_hook
  __tandem_add_end_hook
}

__tandem_leave_agent_command() {
  __tandem_agent=''
  local pair name IFS=' '
  for pair in $__tandem_command_variables; do
    name=${pair%%=*}
    # A value that the command itself changed stays.
    [[ ${!name-} == "${pair#*=}" ]] || continue
    builtin unset -v "$name"
    pair=${__tandem_saved[$name]-}
    builtin eval "${pair/#declare/builtin declare -g}"
  done
  # Looking costs a process, so in the agent's own shell the function stays.
  [[ $__tandem_role == agent || $(builtin declare -f exit) != *__tandem_announce_exit* ]] || builtin unset -f exit
  [[ $__tandem_options != *H* ]] || builtin set -H
  [[ $__tandem_options == *e* ]] || builtin set +e
  [[ $__tandem_shopts == *interactive_comments* ]] || builtin shopt -u interactive_comments
  [[ -z ${PROMPT_COMMAND[0]+set} ]] || PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]//"$__tandem_end_hook"/}
}

__tandem_report_end() {
  if [[ -n $__tandem_agent ]]; then
    __tandem_leave_agent_command
  elif ! __tandem_was_sent_input; then
    builtin return 0
  fi
  if [[ $__tandem_role == agent ]]; then
    __tandem_disown_history
    # A hook cannot turn the line editor back on. The next command gets a new shell instead.
    [[ -o emacs || -o vi ]] || builtin exit "$1"
  fi
  __tandem_mark_with_text "end;$1" "${PWD-}"
  __tandem_await_host || :
}

__tandem_end() {
  local status=$?
  __tandem_disown_echo "${__tandem_end_hook%$'\n'}"
  __tandem_report_end "$status"
  builtin return "$status"
}

__tandem_prompt() {
  local status=$?
  __tandem_disown_echo "$__tandem_prompt_hook"
  __tandem_report_end "$status"
  if [[ $__tandem_role == agent ]]; then
    builtin set +e
    builtin unset -v TMOUT
    __tandem_disown_history
    __tandem_save_exports
  fi
  local - slots=("${!PROMPT_COMMAND[@]}")
  builtin set +aeu
  __tandem_continued=0
  __tandem_mark_with_text "prompt;$status" "${PWD-}"
  if [[ ! -o emacs && ! -o vi ]]; then
    __tandem_mark unsupported
    builtin return 0
  fi
  [[ ! -o vi ]] || __tandem_mark modal
  # A bind -x function cannot accept the line, so the key is a macro: load, accept, follow up, accept.
  # Each step rebinds the ones after it.
  __tandem_bind '"\e[7770~": "\e[7771~\e[7772~\e[7773~\e[7772~"' '"\e[7772~": ""' '"\e[7773~": ""'
  __tandem_bind -x '"\e[7771~": { __tandem_load "$_"; } 9>&2 2>/dev/null'
  # The mark in PS1 is the exact one. It will not come if a later hook rebuilds the prompt.
  if [[ ! -t 9 || ${PS1@a} == *r* || ${PROMPT_COMMAND[slots[-1]]} != *__tandem_prompt* ]]; then
    __tandem_mark ready
  fi
  [[ ${PS0@a}${PS1@a}${PS2@a} == *r* ]] || __tandem_wrap_prompts
}

# bash runs a command line by line, and would then take the person's type-ahead for the missing rest.
__tandem_reject_unfinished() {
  # The check costs a process, so a command in which nothing can be open goes without.
  local complaint extglob=+O grouped_error='' opening='[][({`"'\''<|&\]|(^|[^[:alnum:]])(if|for|while|until|case|select|function)([^[:alnum:]]|$)'
  [[ $1 =~ $opening ]] || builtin return 1
  # The check runs nothing, so such a line would not count for the lines after it.
  [[ $1 != *'shopt -s extglob'* ]] || builtin shopt -s extglob
  ! builtin shopt -q extglob || extglob=-O
  complaint=$(LC_ALL=C BASH_ENV='' "$BASH" "$extglob" extglob -n 2>&1 <<<"$1") || [[ $1 != '{ '*$'\n}' ]] || grouped_error=1
  if [[ -n $grouped_error ]]; then
    : # After a syntax error inside braces, bash would run the lines that follow it.
  elif [[ ${1//\\\\/} == *\\ && $1 != *'#'* ]]; then
    complaint='bash: syntax error: the command ends with a backslash'
  elif [[ ! $complaint =~ 'unexpected EOF'|'unexpected end of file'|'delimited by end-of-file' ]]; then
    builtin return 1
  fi
  __tandem_mark_with_text rejected "${complaint:0:1000}"
}

# bash parses all that is inside braces before it runs any of it, which is too early for an alias or an option that
# one of the lines sets. eval parses line by line. Only inside a loop or a list does Ctrl+C stop it as a whole.
__tandem_parse_by_line() {
  local text=${READLINE_LINE#'{ '} quote="'\\''"
  local starts_command=$'(^|[\n;&|(){]|(if|then|else|do|builtin|command)[[:blank:]])[[:blank:]]*'
  local changes_parsing=$starts_command'((un)?alias|shopt|source|eval|\.)[[:blank:]]'
  # After a missing variable eval would go on with the next line, which the check was meant to prevent.
  local checks_variables='\$\{[^}]*\?|set[[:blank:]]+([^[:space:]]+[[:blank:]]+)*-[[:alpha:]]*u|nounset'
  text=${text%$'\n}'}
  [[ $- != *u* && ! $text =~ $checks_variables ]] || builtin return 0
  [[ $READLINE_LINE == "{ $text"$'\n}' && ${text%$'\n'*} =~ $changes_parsing ]] || builtin return 0
  READLINE_LINE="for _ in once; do eval '${text//"'"/"$quote"}'; done"
}

__tandem_load() {
  __tandem_bind '"\e[7772~": ""' '"\e[7773~": ""'
  if [[ -n ${READLINE_LINE-} || $__tandem_continued == 1 ]]; then
    __tandem_mark busy
    builtin return 0
  fi
  if ! __tandem_receive_command; then
    # The line may have been filled for the person to run.
    READLINE_POINT=${#READLINE_LINE}
    builtin return 0
  fi
  if __tandem_reject_unfinished "$READLINE_LINE"; then
    READLINE_LINE=''
    builtin return 0
  fi
  __tandem_parse_by_line
  READLINE_POINT=${#READLINE_LINE}
  __tandem_enter_agent_command
  __tandem_bind '"\e[7772~": accept-line'
  __tandem_bind -x '"\e[7773~": { __tandem_follow_up; } 9>&2 2>/dev/null'
}

# Runs if the line editor wakes after an agent's command with no prompt hook in between:
# the command may have removed it.
__tandem_follow_up() {
  local status=$?
  __tandem_bind '"\e[7772~": ""'
  [[ ${PROMPT_COMMAND[*]-} != *__tandem_prompt* ]] || builtin return 0
  __tandem_add_hook
  __tandem_report_end "$status"
  # An empty line brings a proper prompt. Assigning PS0 from here would leave bash with a freed pointer.
  __tandem_bind '"\e[7772~": accept-line'
}

# A file that was just sourced may have replaced the hooks.
__tandem_after_source() {
  __tandem_disown_echo "$__tandem_source_hook"
  __tandem_add_hook
  [[ -z $__tandem_agent ]] || __tandem_add_end_hook
  [[ $__tandem_role != agent ]] || __tandem_disown_history
}

__tandem_install() {
  local -
  builtin set +a
  __tandem_agent='' __tandem_tried_exit='' __tandem_continued=0 __tandem_wrappers=()
  declare -gA __tandem_saved=()
  __tandem_pause=$'\e]7770;'$__tandem_secret$';pause\a'
  __tandem_start=$'\e]7770;'$__tandem_secret$';start\a'
  __tandem_ready=$'\001\e]7770;'$__tandem_secret$';ready;0\a\002'
  __tandem_more[1]=$'\001\e]7770;'$__tandem_secret$';continuation\a\002'
  # The braces keep the hooks out of a trace. The "&&" keeps a failed status from an ERR trap.
  __tandem_end_hook=$'{ __tandem_end "$_" && : "$_"; } 2>/dev/null\n'
  __tandem_prompt_hook='{ __tandem_prompt "$_" && : "$_"; } 9>&2 2>/dev/null'
  __tandem_source_hook='{ __tandem_after_source "$_"; } 2>/dev/null'
  __tandem_exit_hook='{ __tandem_before_exit; } 2>/dev/null'
  __tandem_add_hook
}
