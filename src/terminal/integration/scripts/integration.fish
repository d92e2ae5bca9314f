# Tandem's marks and load key for fish, read after the person's configuration.
# docs/shell-integration.md explains the exchange with the host.

set -g __tandem_mailbox $TANDEM_MAILBOX
set -g __tandem_role $TANDEM_ROLE
set -g __tandem_hidden (string split -n ' ' -- $TANDEM_HIDDEN)
set -g __tandem_command_variables (string split -n ' ' -- $TANDEM_COMMAND_VARIABLES)
set -e TANDEM_MAILBOX TANDEM_ROLE TANDEM_HIDDEN TANDEM_COMMAND_VARIABLES
read -g __tandem_secret <$__tandem_mailbox/secret

function __tandem_mark -a kind text
    set text (builtin string escape --style=url -- "$text")
    builtin printf '\e]7770;%s;%s;%s\a' $__tandem_secret $kind "$text" >/dev/tty
end

# Succeeds for "go". After "put" it fails with 3: the line is to be filled, and not run.
function __tandem_heed -a answer
    builtin test "$answer" = put; and return 3
    builtin test "$answer" = go
end

# Blocks until the host answers, and succeeds if the answer is "go".
function __tandem_await_host
    builtin test -p $__tandem_mailbox/gate; or return 1
    builtin read -l answer <$__tandem_mailbox/gate
    and __tandem_heed "$answer"
end

# On Windows the gate is a plain file. It is emptied first, so that only an answer to this question counts.
function __tandem_ask_through_file
    if not builtin true >$__tandem_mailbox/gate
        __tandem_mark stuck
        return 1
    end
    __tandem_mark ask $PWD
    set -l looks 0
    while not builtin test -s $__tandem_mailbox/gate; and builtin test $looks -lt 6000
        command sleep 0.01
        set looks (builtin math $looks + 1)
    end
    builtin read -l answer <$__tandem_mailbox/gate
    and __tandem_heed "$answer"
end

function __tandem_enter_agent_command
    set -g __tandem_agent
    for pair in $__tandem_command_variables
        set -l parts (builtin string split -m 1 = -- $pair)
        set -qg $parts[1]; and set -g __tandem_saved_$parts[1] $$parts[1]
        set -gx $parts
    end
end

function __tandem_leave_agent_command
    set -e __tandem_agent
    for pair in $__tandem_command_variables
        set -l parts (builtin string split -m 1 = -- $pair)
        set -l saved __tandem_saved_$parts[1]
        # A value that the command itself changed stays.
        if builtin test "$$parts[1][1]" = $parts[2]
            set -eg $parts[1]
            set -q $saved; and set -gx $parts[1] $$saved
        end
        set -e $saved
    end
end

function __tandem_save_exports
    builtin test $__tandem_role = agent; or return 0
    for name in (set --names --export)
        builtin contains -- $name PWD SHLVL _; or builtin echo set -gx $name (builtin string escape -- $$name)
    end >$__tandem_mailbox/exports
end

function __tandem_end --on-event fish_postexec
    set -g __tandem_status $status
    # fish's sign for a partial line follows, and is no part of the output.
    __tandem_mark pause $__tandem_status
    if set -q __tandem_agent
        __tandem_leave_agent_command
    else if not builtin test -s $__tandem_mailbox/sent
        return 0
    end
    __tandem_mark "end;$__tandem_status" $PWD
    __tandem_await_host
end

function __tandem_start --on-event fish_preexec
    __tandem_mark start (builtin string sub -l 1000 -- "$argv" | builtin string collect)
end

function __tandem_prompt --on-event fish_prompt --on-event fish_cancel
    for mode in default insert
        builtin bind -M $mode \e\[7770~ __tandem_load
    end
    __tandem_save_exports
    __tandem_mark "prompt;$__tandem_status" $PWD
    __tandem_mark modal
    __tandem_mark ready
end

function __tandem_before_exit --on-event fish_exit
    set -q __tandem_agent; and __tandem_leave_agent_command
    __tandem_save_exports
    __tandem_mark leave $PWD
end

function __tandem_put_first -a folder
    while set -l index (builtin contains -i -- $folder $PATH)
        set -e PATH[$index]
    end
    set -gx PATH $folder $PATH
end

function __tandem_load
    set -l line (builtin commandline)
    if builtin test -n "$line"; or builtin commandline --search-mode; or builtin commandline --paging-mode
        __tandem_mark busy
        return
    end
    if builtin test -p $__tandem_mailbox/gate
        __tandem_mark ask $PWD
        __tandem_await_host
    else
        __tandem_ask_through_file
    end
    set -l verdict $status
    builtin contains -- $verdict 0 3; or return
    builtin read -lz text <$__tandem_mailbox/command
    builtin commandline -r -- $text
    builtin test $verdict = 0; or return
    if builtin commandline --is-valid
        # Redefined, so that the start is marked after whatever the person's handlers print.
        builtin functions __tandem_start | source
        __tandem_enter_agent_command
        builtin commandline -f execute
    else
        # fish would leave such a line in the editor.
        builtin commandline -r ''
        set -l fish (builtin status fish-path)
        __tandem_mark rejected ($fish --no-config --no-execute -c $text 2>&1 | builtin string collect | builtin string sub -l 1000 | builtin string collect)
    end
end

# Handlers run in the order of their definition. The end has to be marked before the person's print anything.
for name in (functions --handlers-type generic | string replace -f 'fish_postexec ' '' | string match -v __tandem_end)
    functions $name | source
end
set -e name

__tandem_mark hello
if test $__tandem_role = agent
    set -g fish_history ''
    test -s $__tandem_mailbox/restore; and source $__tandem_mailbox/restore
    source $__tandem_mailbox/activation
    source $__tandem_mailbox/presets
    for name in $__tandem_hidden
        # An empty, unexported global also covers a universal variable, which must not be erased.
        set -gu $name
    end
    # The configuration may have changed folder.
    read -lz folder <$__tandem_mailbox/folder
    builtin cd $folder
end
