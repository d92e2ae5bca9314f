# Follows hooks.zsh into a zsh that is already running, perhaps on another machine. It touches no file.

# There is no gate here.
__tandem_await_host() { : }
__tandem_was_sent_input() { return 1 }

# The answer comes through the terminal. Anything but the host's encoding is somebody's keys, and is not run.
# After "put" the line is filled, and not run either.
__tandem_receive_command() {
  builtin emulate -L zsh
  local answer
  __tandem_mark ask "$PWD"
  IFS= builtin read -r -t 60 -d $'\a' answer </dev/tty || return 1
  local text=${answer#put}
  [[ $text == '\x'* && $text != *[^\\x0-9a-f]* ]] || return 1
  BUFFER=${(g::)text}
  [[ $answer != put* ]]
}

__tandem_start_nested() {
  builtin emulate -L zsh
  builtin typeset -g +x __tandem_secret=$1 __tandem_role=person
  builtin typeset -ga __tandem_command_variables
  __tandem_command_variables=(${=2})
  builtin unset __tandem_tty __tandem_code
  # zsh cannot delete the set-up line from its history, but leaves it out whenever it writes the file.
  HISTORY_IGNORE="(${HISTORY_IGNORE:+$HISTORY_IGNORE|}*__tandem_tty=*)"
  __tandem_add_hooks
  __tandem_mark hello
}
