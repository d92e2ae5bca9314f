/** How the host answers one shell's script. */
export interface Channel {
  /** Signs that shell's marks. */
  readonly secret: string;
  /** False once the shell is known to be out of reach. */
  readonly isOpen: boolean;
  /** The shell also waits at a command's end, so that the host can take back the input that nobody read. */
  readonly hasGate: boolean;
  /** How long to allow for a key to reach the shell and its effect to come back. */
  readonly lagMs: number;
  /** Readies a command for the load key. */
  offer(command: string): void;
  /** Lets the line editor have that command, or not. */
  answer(word: "go" | "no"): void;
  /** Has the shell wait at the gate after the person's running command, as it does after the agent's. */
  stopAtGate(): void;
  openGate(): void;
}
