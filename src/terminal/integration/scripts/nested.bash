# Follows hooks.bash into a bash that is already running, perhaps on another machine. It touches no file.
# shellcheck shell=bash disable=SC2034,SC2064,SC2154

# There is no gate here.
__tandem_await_host() { :; }
__tandem_was_sent_input() { builtin return 1; }

# The answer comes through the terminal. Anything but the host's encoding is somebody's keys, and is not run.
# After "put" the line is filled, and not run either.
__tandem_receive_command() {
  local answer encoded='^[\x0-9a-f]+$'
  __tandem_mark_with_text ask "${PWD-}"
  IFS='' builtin read -r -t 60 -d $'\a' answer || builtin return 1
  [[ ${answer#put} == '\x'* && ${answer#put} =~ $encoded ]] || builtin return 1
  builtin printf -v READLINE_LINE %b "${answer#put}" && [[ $answer != put* ]]
}

__tandem_forget_set_up_line() {
  local entry pattern='^ *([0-9]+).*__tandem_tty='
  entry=$(HISTTIMEFORMAT='' builtin history 1)
  [[ ! $entry =~ $pattern ]] || builtin history -d "${BASH_REMATCH[1]}"
}

__tandem_start_nested() {
  __tandem_secret=$1 __tandem_command_variables=$2 __tandem_role=person
  builtin unset -v __tandem_tty __tandem_code
  builtin export -n "${!__tandem_@}"
  __tandem_forget_set_up_line
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || [[ ! -o emacs && ! -o vi ]]; then
    __tandem_mark unsupported
    builtin return 0
  fi
  __tandem_install
  [[ -n $(builtin trap -p RETURN) ]] || builtin trap -- "$__tandem_source_hook" RETURN
  __tandem_mark hello
}
