// The records of macOS's kernel, field by field as XNU's headers publish them. koffi works out the offsets by C's
// rules, which are the same on every 64-bit system for these types. Nothing here comes from the parser.
import koffi from "koffi";

type Type = ReturnType<typeof koffi.struct>;
type Fields = [type: string | Type, names: string][];

/** Each entry declares fields of one type, in order. */
function struct(...fields: Fields): Type {
  return koffi.struct(
    Object.fromEntries(fields.flatMap(([type, names]) => names.split(" ").map((name) => [name, type]))),
  );
}

const chars = (length: number): Type => koffi.array("char", length, "String");
const POINTER = "uint64_t";
const [MAXCOMLEN, NGROUPS, MAXPATHLEN] = [16, 16, 1024];

// sys/time.h
const timeval = struct(["int64_t", "tv_sec"], ["int32_t", "tv_usec"]);
const itimerval = struct([timeval, "it_interval it_value"]);

// sys/proc.h
export const [SRUN, SSTOP, SZOMB] = [2, 4, 5];
const externProc = struct(
  [koffi.union({ p_st1: struct([POINTER, "p_forw p_back"]), p_starttime: timeval }), "p_un"],
  [POINTER, "p_vmspace p_sigacts"],
  ["int", "p_flag"],
  ["char", "p_stat"],
  ["int32_t", "p_pid p_oppid p_dupfd"],
  [POINTER, "user_stack exit_thread"],
  ["int", "p_debugger sigwait"],
  ["uint32_t", "p_estcpu"],
  ["int", "p_cpticks"],
  ["uint32_t", "p_pctcpu"],
  [POINTER, "p_wchan p_wmesg"],
  ["uint32_t", "p_swtime p_slptime"],
  [itimerval, "p_realtimer"],
  [timeval, "p_rtime"],
  ["uint64_t", "p_uticks p_sticks p_iticks"],
  ["int", "p_traceflag"],
  [POINTER, "p_tracep"],
  ["int", "p_siglist"],
  [POINTER, "p_textvp"],
  ["int", "p_holdcnt"],
  ["uint32_t", "p_sigmask p_sigignore p_sigcatch"],
  ["uint8_t", "p_priority p_usrpri"],
  ["char", "p_nice"],
  [chars(MAXCOMLEN + 1), "p_comm"],
  [POINTER, "p_pgrp p_addr"],
  ["uint16_t", "p_xstat p_acflag"],
  [POINTER, "p_ru"],
);

// sys/vm.h
const vmspace = struct(
  ["int32_t", "dummy"],
  [POINTER, "dummy2"],
  [koffi.array("int32_t", 5), "dummy3"],
  [koffi.array(POINTER, 3), "dummy4"],
);

// sys/sysctl.h
const pcred = struct(
  [chars(72), "pc_lock"],
  [POINTER, "pc_ucred"],
  ["uint32_t", "p_ruid p_svuid p_rgid p_svgid"],
  ["int", "p_refcnt"],
);
const ucred = struct(
  ["int32_t", "cr_ref"],
  ["uint32_t", "cr_uid"],
  ["short", "cr_ngroups"],
  [koffi.array("uint32_t", NGROUPS), "cr_groups"],
);
const eproc = struct(
  [POINTER, "e_paddr e_sess"],
  [pcred, "e_pcred"],
  [ucred, "e_ucred"],
  [vmspace, "e_vm"],
  ["int32_t", "e_ppid e_pgid"],
  ["short", "e_jobc"],
  ["int32_t", "e_tdev e_tpgid"],
  [POINTER, "e_tsess"],
  [chars(8), "e_wmesg"],
  ["int32_t", "e_xsize"],
  ["short", "e_xrssize e_xccount e_xswrss"],
  ["int32_t", "e_flag"],
  [chars(12), "e_login"],
  [koffi.array("int32_t", 4), "e_spare"],
);
export const kinfoProc = struct([externProc, "kp_proc"], [eproc, "kp_eproc"]);

// sys/proc_info.h
export const procTaskinfo = struct(
  [
    "uint64_t",
    "pti_virtual_size pti_resident_size pti_total_user pti_total_system pti_threads_user pti_threads_system",
  ],
  ["int32_t", "pti_policy pti_faults pti_pageins pti_cow_faults pti_messages_sent pti_messages_received"],
  ["int32_t", "pti_syscalls_mach pti_syscalls_unix pti_csw pti_threadnum pti_numrunning pti_priority"],
);
const vinfoStat = struct(
  ["uint32_t", "vst_dev"],
  ["uint16_t", "vst_mode vst_nlink"],
  ["uint64_t", "vst_ino"],
  ["uint32_t", "vst_uid vst_gid"],
  ["int64_t", "vst_atime vst_atimensec vst_mtime vst_mtimensec vst_ctime vst_ctimensec"],
  ["int64_t", "vst_birthtime vst_birthtimensec vst_size vst_blocks"],
  ["int32_t", "vst_blksize"],
  ["uint32_t", "vst_flags vst_gen vst_rdev"],
  [koffi.array("int64_t", 2), "vst_qspare"],
);
const fsid = struct([koffi.array("int32_t", 2), "val"]);
const vnodeInfo = struct([vinfoStat, "vi_stat"], ["int", "vi_type vi_pad"], [fsid, "vi_fsid"]);
const vnodeInfoPath = struct([vnodeInfo, "vip_vi"], [chars(MAXPATHLEN), "vip_path"]);
const procFileinfo = struct(
  ["uint32_t", "fi_openflags fi_status"],
  ["int64_t", "fi_offset"],
  ["int32_t", "fi_type"],
  ["uint32_t", "fi_guardflags"],
);
export const procVnodepathinfo = struct([vnodeInfoPath, "pvi_cdir pvi_rdir"]);
export const vnodeFdinfowithpath = struct([procFileinfo, "pfi"], [vnodeInfoPath, "pvip"]);
export const procFdinfo = struct(["int32_t", "proc_fd"], ["uint32_t", "proc_fdtype"]);

/** What a record holds wherever a test sets nothing, so that a field read from the wrong place shows. */
export const NOISE = 0x55;

/** A record with these fields set. A field inside another is named by its path, as in "kp_proc.p_pid". */
export function record(type: Type, values: Record<string, number | string>): Buffer {
  const bytes = Buffer.alloc(koffi.sizeof(type), NOISE);
  for (const [path, value] of Object.entries(values)) {
    let [offset, fieldType] = [0, type];
    for (const name of path.split(".")) {
      const field = koffi.type(fieldType).members?.[name];
      if (!field) throw new Error(`There is no field ${path}.`);
      [offset, fieldType] = [offset + field.offset, field.type];
    }
    koffi.encode(bytes, offset, fieldType, value);
  }
  return bytes;
}
