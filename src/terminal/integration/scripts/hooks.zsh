# The marks and the load key for zsh. integration.zsh or nested.zsh adds the way in which the host answers.
# Hooks discard standard error to stay out of a trace.

typeset -g __tandem_secret __tandem_agent __tandem_watch_fd __tandem_histchars __tandem_eol __tandem_eol_type
typeset -g __tandem_prompted
typeset -gA __tandem_saved __tandem_options
zmodload zsh/parameter
zmodload -F zsh/system b:sysopen

# Marks with a kind ($1) and free text ($2).
__tandem_mark() {
  builtin emulate -L zsh
  local text=${2//\%/%25}
  text=${${${${text//$'\a'/%07}//$'\n'/%0A}//$'\r'/%0D}//$'\e'/%1B}
  builtin printf '\e]7770;%s;%s;%s\a' $__tandem_secret $1 "$text" >|/dev/tty
}

# Not under "emulate -L", which would undo it.
__tandem_apply_options() {
  builtin unsetopt localoptions
  while (($# > 1)); do
    options[$1]=$2
    builtin shift 2
  done
}

# zsh prints its partial-line sign before any hook runs. A mark in front of it keeps it out of the output.
__tandem_mark_sign() {
  [[ -z $__tandem_eol && ${(t)PROMPT_EOL_MARK-} != *readonly* ]] || return 0
  __tandem_eol=$'%{\e]7770;'$__tandem_secret$';pause;%?\a%}' __tandem_eol_type=${(t)PROMPT_EOL_MARK-}
  # Exported, it would have a zsh inside this one send this one's marks.
  builtin typeset -g +x PROMPT_EOL_MARK="$__tandem_eol${PROMPT_EOL_MARK-%B%S%#%s%b}"
}

__tandem_unmark_sign() {
  if [[ -n $__tandem_eol && ${PROMPT_EOL_MARK-} == *"$__tandem_eol"* ]]; then
    PROMPT_EOL_MARK=${PROMPT_EOL_MARK//"$__tandem_eol"}
    [[ -n $__tandem_eol_type || $PROMPT_EOL_MARK != '%B%S%#%s%b' ]] || builtin unset PROMPT_EOL_MARK
  fi
  [[ $__tandem_eol_type != *export* ]] || builtin export PROMPT_EOL_MARK
  __tandem_eol= __tandem_eol_type=
}

# Sets "reply" to the options that the agent's command needs, and notes what they are now.
__tandem_enter_agent_command() {
  builtin set -- "${(@kv)options[@]}"
  builtin emulate -L zsh
  local -A before
  before=("$@")
  local pair name
  __tandem_agent=1 __tandem_saved=()
  for pair in $__tandem_command_variables; do
    name=${pair%%=*}
    ((${+parameters[$name]})) && __tandem_saved[$name]=${parameters[$name]}:${(P)name}
    builtin export $pair
  done
  # Unsetting banghist here would come too late for this line.
  __tandem_histchars=$histchars
  histchars=$'\1\2#'
  __tandem_mark_sign
  reply=(interactivecomments on correct off correctall off)
  [[ $__tandem_role == agent ]] && reply+=(nomatch off equals off shwordsplit on rmstarsilent on)
  __tandem_options=(errexit $before[errexit] errreturn $before[errreturn])
  for name pair in $reply; do
    __tandem_options[$name]=$before[$name]
  done
}

__tandem_leave_agent_command() {
  builtin emulate -L zsh
  local pair name saved
  __tandem_agent=
  [[ $histchars == $'\1\2#' ]] && histchars=$__tandem_histchars
  for pair in $__tandem_command_variables; do
    name=${pair%%=*}
    # A value that the command itself changed stays.
    [[ ${(P)name} == "${pair#*=}" ]] || continue
    builtin unset $name
    saved=$__tandem_saved[$name]
    [[ -n $saved ]] && builtin typeset -g $name=${saved#*:}
    [[ ${saved%%:*} == *export* ]] && builtin export $name
  done
  reply=(${(kv)__tandem_options})
}

# zsh calls a descriptor's handler once the line editor is drawn and waiting. Unlike
# zle-line-init, a theme cannot replace that, and it outlives a reset of the hook arrays.
__tandem_watch_editor() {
  builtin emulate -L zsh
  [[ -n $__tandem_watch_fd ]] && return
  builtin sysopen -r -o cloexec -u __tandem_watch_fd /dev/null
  builtin zle -N __tandem_editor_waits
  builtin zle -F -w $__tandem_watch_fd __tandem_editor_waits
}

__tandem_editor_waits() {
  builtin zle -F "$__tandem_watch_fd"
  exec {__tandem_watch_fd}<&-
  __tandem_watch_fd=
  case $CONTEXT in
  start)
    [[ -n $__tandem_prompted ]] || __tandem_prompt ''
    [[ $(builtin bindkey $'\e') != *vi-cmd-mode ]] || __tandem_mark modal
    __tandem_mark ready "${#LBUFFER}"
    ;;
  cont) __tandem_mark continuation key ;;
  esac
} 2>/dev/null

__tandem_add_hooks() {
  builtin emulate -L zsh
  local keymap
  precmd_functions=(__tandem_precmd ${precmd_functions:#__tandem_precmd})
  preexec_functions=(${preexec_functions:#__tandem_preexec} __tandem_preexec)
  builtin zle -N __tandem_load
  for keymap in main emacs viins vicmd; do
    builtin bindkey -M $keymap $'\e[7770~' __tandem_load
  done
  __tandem_unmark_sign
  if [[ $__tandem_role == agent ]]; then
    builtin unset HISTFILE TMOUT
    __tandem_save_exports
  fi
}

__tandem_prompt() {
  local -a reply
  if [[ -n $__tandem_agent ]] || __tandem_was_sent_input; then
    [[ -z $__tandem_agent ]] || __tandem_leave_agent_command
    __tandem_apply_options "${reply[@]}"
    __tandem_mark "end;$1" "$PWD"
    __tandem_await_host || :
  fi
  # Without "rcs", zsh writes no history file when it exits.
  [[ $__tandem_role != agent ]] || __tandem_apply_options errexit off rcs off zle on
  __tandem_prompted=1
  __tandem_add_hooks || :
  __tandem_mark "prompt;$1" "$PWD"
}

__tandem_precmd() {
  builtin set -- $?
  # The command has replaced the sign, and so zsh has printed it and its padding with no mark before them.
  if [[ -n $__tandem_eol && ${PROMPT_EOL_MARK-} != *"$__tandem_eol"* && -o promptsp && -o promptcr ]]; then
    __tandem_mark padded
  fi
  __tandem_prompt $1
  __tandem_watch_editor || :
} 2>/dev/null

__tandem_preexec() {
  builtin emulate -L zsh
  __tandem_prompted=
  __tandem_watch_editor
  [[ -n $__tandem_agent ]] && histchars=$__tandem_histchars
  __tandem_mark_sign
  __tandem_mark start "${${1:-$3}[1,1000]}"
} 2>/dev/null

# zsh parses all of its editor's lines before it runs any, which is too early for an alias that one of them sets.
# It parses a sourced file line by line. What it cannot parse stays as it is, to be refused whole.
__tandem_parse_by_line() {
  local blank=$' \t' newline=$'\n'
  [[ $BUFFER == *"$newline"* ]] || return 0
  () {
    builtin emulate -L zsh
    [[ " ${BUFFER%$newline*}" == *[[:space:]\;\&\|\(\{](alias|unalias|source|eval|.)[$blank]* ]] || return 1
    # In the trial, zsh would let a final && or || pass.
    builtin setopt extendedglob
    [[ $BUFFER != *(\&\&|\|\|)[[:space:]]# ]]
  } || return 0
  ( functions[__tandem_trial]="if :; then$newline$BUFFER${newline}fi" && ((${+functions[__tandem_trial]})) ) || return 0
  BUFFER="source <(print -r -- ${(qq)BUFFER})"
}

__tandem_load() {
  # The host's way to cancel the agent's unfinished command. Ctrl+C is lost if it lands in a handler.
  if [[ -n $__tandem_agent && $CONTEXT == cont ]]; then
    builtin zle .send-break
    return
  fi
  if [[ -n $BUFFER || $CONTEXT != start ]]; then
    __tandem_mark busy
    return 0
  fi
  if ! __tandem_receive_command; then
    # The line may have been filled for the person to run.
    CURSOR=${#BUFFER}
    return 0
  fi
  local -a reply
  __tandem_enter_agent_command || :
  __tandem_apply_options "${reply[@]}"
  __tandem_parse_by_line
  CURSOR=${#BUFFER}
  __tandem_watch_editor || :
  builtin zle .accept-line
} 2>/dev/null
