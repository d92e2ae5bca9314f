# Tandem's start-up file for zsh. docs/shell-integration.md explains the exchange with the host.
# Read before the person's files, so that their aliases cannot get into these functions.

typeset -g __tandem_mailbox=$TANDEM_MAILBOX __tandem_role=$TANDEM_ROLE
typeset -ga __tandem_hidden=(${=TANDEM_HIDDEN}) __tandem_command_variables=(${=TANDEM_COMMAND_VARIABLES})
unset TANDEM_MAILBOX TANDEM_ROLE TANDEM_HIDDEN TANDEM_COMMAND_VARIABLES
read -r __tandem_secret <$__tandem_mailbox/secret
zmodload zsh/sched
builtin source "$ZDOTDIR/../hooks.zsh"

# Blocks until the host answers, and succeeds if the answer is "go".
__tandem_await_host() {
  builtin emulate -L zsh
  local answer
  [[ -p $__tandem_mailbox/gate ]] && IFS= builtin read -r answer <$__tandem_mailbox/gate && __tandem_heed "$answer"
}

# Succeeds for "go". After "put" it fails with 3: the line is to be filled, and not run.
__tandem_heed() {
  [[ $1 != put ]] || return 3
  [[ $1 == go ]]
}

# On Windows the gate is a plain file. It is emptied first, so that only an answer to this question counts.
__tandem_ask_through_file() {
  builtin emulate -L zsh
  local answer deadline=$((SECONDS + 60))
  if ! builtin true >|$__tandem_mailbox/gate; then
    __tandem_mark stuck
    return 1
  fi
  __tandem_mark ask "$PWD"
  until IFS= builtin read -r answer <$__tandem_mailbox/gate || ((SECONDS > deadline)); do
    command -p sleep 0.01
  done
  __tandem_heed "$answer"
}

# The person's own aliases and functions, to tell later ones from.
__tandem_note_definitions() {
  builtin emulate -L zsh
  builtin typeset -gA __tandem_first_aliases __tandem_first_galiases __tandem_first_functions
  __tandem_first_aliases=("${(@kv)aliases}")
  __tandem_first_galiases=("${(@kv)galiases}")
  __tandem_first_functions=("${(@kv)functions}")
}

# Tells the host of a word that has got a new meaning since start-up, or that leads to one through the person's own.
__tandem_check_names() {
  builtin emulate -L zsh
  local name table now first index=1
  local -aU pending
  pending=(${(f)"$(<$__tandem_mailbox/names)"})
  for (( ; index <= $#pending; index++)); do
    name=$pending[index]
    [[ $name != *[\]\[\$\`\\\(\)\"\']* ]] || continue
    for table in aliases galiases functions; do
      now="${table}[$name]" first="__tandem_first_${table}[$name]"
      ((${(P)+now})) || continue
      ((${(P)+first})) && [[ ${(P)now} == "${(P)first}" ]] || break 2
      pending+=(${=${(P)now}//[;|&()<>\`\"\'\\]/ })
    done
    # "hash" can tie a name to any file.
    now=${commands[$name]-}
    [[ -z $now || (${now:t} == "$name" && (:$PATH: == *:"${now:h}":* || :$PATH: == *:"${now:h}"/:*)) ]] || break
  done
  __tandem_mark redefined "$pending[index]"
}

__tandem_receive_command() {
  local verdict=0
  [[ ! -s $__tandem_mailbox/names ]] || __tandem_check_names
  if [[ -p $__tandem_mailbox/gate ]]; then
    __tandem_mark ask "$PWD"
    __tandem_await_host || verdict=$?
  else
    __tandem_ask_through_file || verdict=$?
  fi
  [[ $verdict == [03] ]] || return 1
  [[ ! -e $__tandem_mailbox/remounted ]] || __tandem_reenter_folder
  IFS= builtin read -r -d '' BUFFER <"$__tandem_mailbox/command" && [[ $verdict == 0 ]]
}

# The sandbox has a new mount, and a working directory from before would lead underneath it.
__tandem_reenter_folder() {
  builtin setopt local_options no_auto_pushd
  local here=$PWD
  builtin cd -q -- "${OLDPWD:-$here}" 2>/dev/null || :
  builtin cd -q -- "$here" 2>/dev/null || :
}

__tandem_was_sent_input() {
  [[ -s $__tandem_mailbox/sent ]]
}

__tandem_save_exports() {
  builtin emulate -L zsh
  # With "allexport" on, Tandem's own variables would be among them.
  builtin typeset -g +x ${(k)parameters[(I)__tandem_*]}
  builtin export -p >|$__tandem_mailbox/exports
}

__tandem_before_exit() {
  ((ZSH_SUBSHELL == 0)) || return 0
  local -a reply
  [[ -z $__tandem_agent ]] || __tandem_leave_agent_command
  __tandem_save_exports
  __tandem_mark leave "$PWD"
} 2>/dev/null

__tandem_put_first() {
  path=("$1" "${(@)path:#$1}")
}

__tandem_prepare_agent_shell() {
  builtin emulate -L zsh
  local folder
  if [[ -s $__tandem_mailbox/restore ]]; then
    builtin unset ${${(k)parameters[(R)*export*]}:#PWD}
    builtin source $__tandem_mailbox/restore
  fi
  builtin unset $__tandem_hidden
  builtin source $__tandem_mailbox/activation
  builtin source $__tandem_mailbox/presets
  # A start-up file may have changed folder.
  IFS= builtin read -r -d '' folder <$__tandem_mailbox/folder
  builtin cd -q -- $folder
  zshexit_functions+=(__tandem_before_exit)
}

__tandem_first_prompt() {
  [[ $__tandem_role != agent ]] || __tandem_prepare_agent_shell || :
  [[ $__tandem_role != agent ]] || __tandem_note_definitions
  __tandem_precmd
} 2>/dev/null

# zsh skips its exit hooks when "set -e" ends it.
[[ $__tandem_role != agent ]] || trap __tandem_before_exit EXIT
# Runs just before the first prompt, whatever the person's files do to the hook arrays.
sched +0 __tandem_first_prompt
__tandem_mark hello
