# Tandem's start-up file for bash: the person's own, plus the marks and the load key.
# docs/shell-integration.md explains the exchange with the host.
# The functions come first, so that the person's aliases cannot get into them.
# shellcheck disable=SC1090,SC1091,SC2016,SC2034,SC2064,SC2154

__tandem_mailbox=$TANDEM_MAILBOX
__tandem_role=$TANDEM_ROLE
__tandem_hidden=${TANDEM_HIDDEN-}
__tandem_command_variables=$TANDEM_COMMAND_VARIABLES
__tandem_login=${TANDEM_LOGIN-}
unset TANDEM_MAILBOX TANDEM_ROLE TANDEM_HIDDEN TANDEM_COMMAND_VARIABLES TANDEM_LOGIN
read -r __tandem_secret <"$__tandem_mailbox/secret"

builtin source "${BASH_SOURCE[0]%integration.bash}hooks.bash"

# Blocks until the host answers, and succeeds if the answer is "go".
__tandem_await_host() {
  local answer='' IFS=''
  [[ -p $__tandem_mailbox/gate ]] && builtin read -r -t 60 answer <"$__tandem_mailbox/gate" && __tandem_heed "$answer"
}

# Succeeds for "go". After "put" it fails with 3: the line is to be filled, and not run.
__tandem_heed() {
  [[ $1 != put ]] || builtin return 3
  [[ $1 == go ]]
}

# On Windows the gate is a plain file. It is emptied first, so that only an answer to this question counts.
__tandem_ask_through_file() {
  local answer='' IFS='' deadline=$((SECONDS + 60))
  if ! builtin : >|"$__tandem_mailbox/gate"; then
    __tandem_mark stuck
    builtin return 1
  fi
  __tandem_mark_with_text ask "${PWD-}"
  until builtin read -r answer <"$__tandem_mailbox/gate" || ((SECONDS > deadline)); do
    builtin command -p sleep 0.01
  done
  __tandem_heed "$answer"
}

# The person's own aliases and functions, to tell later ones from.
__tandem_note_definitions() {
  local name
  builtin declare -gA __tandem_first_aliases
  for name in "${!BASH_ALIASES[@]}"; do
    __tandem_first_aliases[$name]=${BASH_ALIASES[$name]}
  done
  __tandem_first_functions=$'\n'$(builtin declare -f)$'\n'
  # With "set -a" on, it could be too long for any program's environment.
  builtin export -n __tandem_first_functions
}

# Tells the host of a word that has got a new meaning since start-up, or that leads to one through the person's own.
__tandem_check_names() {
  # shellcheck disable=SC2141 # A backslash parts words here too.
  local - IFS=$' \t\n;|&()<>`"\'\\' name body index words=()
  local -A seen=()
  builtin set -f +eu
  builtin mapfile -t words <"$__tandem_mailbox/names"
  for ((index = 0; index < ${#words[@]}; index++)); do
    name=${words[index]}
    [[ -n $name && -z ${seen[$name]} ]] || continue
    seen[$name]=1
    if [[ -n ${BASH_ALIASES[$name]+set} ]]; then
      [[ ${BASH_ALIASES[$name]} == "${__tandem_first_aliases[$name]-$'\1'}" ]] || break
      # shellcheck disable=SC2206
      words+=(${BASH_ALIASES[$name]})
    fi
    body=''
    ! builtin declare -F -- "$name" >/dev/null || body=$(builtin declare -f -- "$name")
    if [[ -n $body && ($name != exit || $body != *__tandem_announce_exit*) ]]; then
      [[ $__tandem_first_functions == *$'\n'"$body"$'\n'* ]] || break
      # shellcheck disable=SC2206
      words+=($body)
    fi
    # "hash -p" can tie a name to any file.
    body=${BASH_CMDS[$name]}
    [[ -z $body || (${body##*/} == "$name" && (:$PATH: == *:"${body%/*}":* || :$PATH: == *:"${body%/*}"/:*)) ]] || break
  done
  __tandem_mark_with_text redefined "${words[index]}"
}

__tandem_receive_command() {
  local verdict=0
  [[ ! -s $__tandem_mailbox/names ]] || __tandem_check_names
  if [[ -p $__tandem_mailbox/gate ]]; then
    __tandem_mark_with_text ask "${PWD-}"
    __tandem_await_host || verdict=$?
  else
    __tandem_ask_through_file || verdict=$?
  fi
  [[ $verdict == [03] ]] || builtin return 1
  [[ ! -e $__tandem_mailbox/remounted ]] || __tandem_reenter_folder
  IFS='' builtin read -r -d '' READLINE_LINE <"$__tandem_mailbox/command" && [[ $verdict == 0 ]]
}

# The sandbox has a new mount, and a working directory from before would lead underneath it.
__tandem_reenter_folder() {
  local OLDPWD
  builtin cd -- "${PWD-}" 2>/dev/null || :
}

__tandem_was_sent_input() {
  [[ -s $__tandem_mailbox/sent ]]
}

# Assigning HISTFILESIZE cuts the history file at once. The upper-case attribute turns any
# name that a start-up file assigns into one that does not exist.
__tandem_disown_history() {
  builtin declare -g +u HISTFILE
  HISTFILE=/dev/null
  builtin declare -gux HISTFILE
}

__tandem_save_exports() {
  # With "set -a" on, Tandem's own variables would be among them.
  builtin export -n "${!__tandem_@}"
  builtin export -p >|"$__tandem_mailbox/exports"
}

__tandem_before_exit() {
  __tandem_disown_echo "$__tandem_exit_hook"
  [[ -z $__tandem_agent ]] || __tandem_leave_agent_command
  __tandem_disown_history
  __tandem_save_exports
  __tandem_mark_with_text leave "${PWD-}"
}

__tandem_forget_exports() {
  local name IFS=$'\n'
  for name in $(builtin compgen -e); do
    [[ $name == PWD ]] || builtin unset -v "$name"
  done
}

__tandem_put_first() {
  local rest=:$PATH:
  rest=${rest//":$1:"/:}
  PATH=$1${rest%:}
}

__tandem_hide_keys() {
  local IFS=' '
  # shellcheck disable=SC2086
  builtin unset -v $__tandem_hidden
}

# Ctrl+C during start-up leaves the person's file, and must not take the rest of this one with it.
trap '[[ ${BASH_SOURCE[0]} == */integration.bash || ${FUNCNAME[0]-} == __tandem_* ]] || builtin return 130 # __tandem_start_up' INT
[[ $__tandem_role != agent ]] || __tandem_disown_history
__tandem_mark hello

# One compound command, read whole before the person's file defines any alias.
{
  if [[ -n $__tandem_login ]]; then
    [[ ! -r /etc/profile ]] || builtin source /etc/profile
    for __tandem_profile in ~/.bash_profile ~/.bash_login ~/.profile; do
      [[ -r $__tandem_profile ]] || continue
      builtin source "$__tandem_profile"
      break
    done
  elif [[ -r ~/.bashrc ]]; then
    builtin source ~/.bashrc
  fi

  {
    if [[ -s $__tandem_mailbox/restore ]]; then
      __tandem_folder=$PWD
      __tandem_forget_exports
      builtin source "$__tandem_mailbox/restore"
      PWD=$__tandem_folder
    fi
    if [[ $__tandem_role == agent ]]; then
      __tandem_hide_keys
      builtin source "$__tandem_mailbox/activation"
      builtin source "$__tandem_mailbox/presets"
      [[ -o vi ]] || builtin set -o emacs
      # A start-up file may have changed folder.
      IFS='' builtin read -r -d '' __tandem_folder <"$__tandem_mailbox/folder"
      builtin cd -- "$__tandem_folder" || :
    fi
    # PROMPT_COMMAND has been an array since 5.1.
    if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)); then
      __tandem_mark unsupported
    else
      __tandem_install
      [[ $__tandem_role != agent ]] || __tandem_note_definitions
      [[ -n $(builtin trap -p RETURN) ]] || builtin trap -- "$__tandem_source_hook" RETURN
      [[ $__tandem_role != agent || -n $(builtin trap -p EXIT) ]] || builtin trap -- "$__tandem_exit_hook" EXIT
    fi
    [[ $(builtin trap -p INT) != *__tandem_start_up* ]] || builtin trap - INT
  } 2>/dev/null
}
