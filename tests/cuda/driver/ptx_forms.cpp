// Forms of PTX that ptxas accepts, and that nvcc never writes. An argument picks one, by its number.
#include "driver.h"

static const struct {
    const char *name, *declarations, *body;
} forms[] = {
    {"float with no whole part", "",
     "mov.f32 %f1, .5; mov.b32 %r1, %f1; mov.f32 %f1, -.25e1; mov.b32 %r2, %f1;"},
    {"float with no fraction", "",
     "mov.f32 %f1, 2.; mov.b32 %r1, %f1; mov.f32 %f1, 1.e2; mov.b32 %r2, %f1;"},
    {"float expression", "", "mov.f32 %f1, 1.5 * 2.0 + 1.0; mov.b32 %r1, %f1;"},
    {"range of globals", ".global .u32 g<4>;",
     "st.global.u32 [g1], 5; st.global.u32 [g3], 6; ld.global.u32 %r1, [g1]; ld.global.u32 %r2, [g3];"},
    {"range of shared and local", "",
     ".shared .u32 s<2>; .local .u32 l<2>; st.shared.u32 [s1], 7; st.local.u32 [l0], 8; ld.shared.u32 "
     "%r1, [s1]; ld.local.u32 %r2, [l0];"},
    {"empty range", "", ".reg .b32 %z<0>; mov.u32 %r1, 1;"},
    {"range of labels", "",
     "T: .branchtargets L<2>; mov.u32 %r2, 1; brx.idx %r2, T; L0: add.u32 %r1, %r1, 1; L1: add.u32 "
     "%r1, %r1, 2;"},
    {"use before an inner declaration", "",
     "mov.u32 %r1, 5; { mov.u32 %r2, %r1; .reg .b32 %r1; mov.u32 %r1, 9; mov.u32 %r3, %r1; }"},
    {"use before an inner range", "",
     "mov.u32 %r1, 5; { mov.u32 %r2, %r1; .reg .b32 %r<2>; mov.u32 %r1, 9; mov.u32 %r3, %r1; }"},
    {"use before an inner variable", ".global .u32 x = 4;",
     "ld.u32 %r1, [x]; .local .u32 x; st.u32 [x], 6; ld.u32 %r2, [x];"},
    {"unused texture reference", ".global .texref t; .global .surfref s;", "mov.u32 %r1, 1;"},
    {"reference with members", ".global .texref t = { width = 4, filter_mode = nearest };",
     "mov.u32 %r1, 1;"},
    {"special vector", "", "mov.v4.u32 {%r1, %r2, %r3, %r4}, %ntid;"},
    {"special vector register", "",
     ".reg .v4 .u32 v; mov.v4.u32 v, %nctaid; mov.u32 %r1, v.x; mov.u32 %r2, v.w; mov.u32 %r3, v.b;"},
    {"special vector of halves", "",
     ".reg .b16 h<4>; mov.v4.u16 {h0, h1, h2, h3}, %ntid; cvt.u32.u16 %r1, h0; cvt.u32.u16 %r2, h1;"},
    {"special fourth element", "", "mov.u32 %r1, %ntid.w; mov.u32 %r2, %tid.w;"},
    {"special colours", "", "mov.u32 %r1, %ntid.r; mov.u32 %r2, %ntid.g; mov.u32 %r3, %ntid.a;"},
    {"total shared size", ".shared .u32 s[3];",
     "st.shared.u32 [s], 1; mov.u32 %r1, %total_smem_size; mov.u32 %r2, %aggr_smem_size; mov.u32 %r3, "
     "%dynamic_smem_size;"},
    {"total shared size, larger", ".shared .u32 s[100];",
     "st.shared.u32 [s], 1; mov.u32 %r1, %total_smem_size; mov.u32 %r2, %aggr_smem_size;"},
    {"total shared size, none", "", "mov.u32 %r1, %total_smem_size; mov.u32 %r2, %aggr_smem_size;"},
    {"constant by 32 bits", ".const .align 4 .u32 c[2] = {7, 9};",
     "mov.u32 %r5, c; ld.const.u32 %r1, [%r5+4]; add.u32 %r5, %r5, %r2; ld.const.u32 %r2, [%r5];"},
    {"constant widened", ".const .align 4 .u32 c[2] = {7, 9};",
     "mov.u32 %r5, c; cvt.u64.u32 %rd2, %r5; ld.const.u32 %r1, [%rd2+4];"},
    {"shared by 16 bits", ".shared .u32 s;",
     ".reg .b16 h; mov.u16 h, s; st.shared.u32 [h], 3; ld.shared.u32 %r1, [s];"},
    {"constant is not global", ".const .u32 c = 3;",
     "cvta.const.u64 %rd2, c; isspacep.global %p1, %rd2; isspacep.const %p2, %rd2; selp.u32 %r1, 1, 0,"
     " %p1; selp.u32 %r2, 1, 0, %p2; isspacep.global %p1, %rd1; selp.u32 %r3, 1, 0, %p1;"},
    {"parameter is global", "",
     "cvta.param.u64 %rd2, out; isspacep.global %p1, %rd2; isspacep.param %p2, %rd2; selp.u32 %r1, 1, "
     "0, %p1; selp.u32 %r2, 1, 0, %p2;"},
    {"isspacep of 32 bits", "", "isspacep.shared %p1, %r5; mov.u32 %r1, 1;"},
    {"cvta with offset", ".shared .u32 s[2];",
     "cvta.shared.u64 %rd2, s + 4; st.u32 [%rd2], 3; ld.shared.u32 %r1, [s+4];"},
    {"unsized parameter",
     ".func (.param .b32 r) f(.param .b32 n, .param .align 4 .b8 a[]) { .reg .b32 x; ld.param.b32 x, "
     "[a+4]; st.param.b32 [r], x; ret; }",
     "{ .param .b32 n; .param .align 4 .b8 a[8]; .param .b32 r; st.param.b32 [n], 2; st.param.b32 [a],"
     " 5; st.param.b32 [a+4], 6; call (r), f, (n, a); ld.param.b32 %r1, [r]; }"},
    {"unsized parameter by address",
     ".func (.param .b32 r) f(.param .b32 n, .param .align 8 .b8 a[]) { .reg .b32 x; .reg .b64 p; .reg"
     " .pred q; ld.param.b32 x, [n]; setp.eq.u32 q, x, 0; @q bra done; mov.u64 p, a; mad.wide.u32 p, "
     "x, 4, p; ld.local.b32 x, [p]; done: st.param.b32 [r], x; ret; }",
     "{ .param .b32 n; .param .align 8 .b8 a[12]; .param .b32 r; st.param.b32 [n], 2; st.param.b32 "
     "[a+8], 7; call (r), f, (n, a); ld.param.b32 %r1, [r]; } { .param .b32 n; .param .b32 r; "
     "st.param.b32 [n], 0; call (r), f, (n); ld.param.b32 %r2, [r]; }"},
    {"vector argument", ".func (.reg .u32 r) f(.reg .v2 .u32 x) { sub.u32 r, x.x, x.y; ret; }",
     ".reg .v2 .u32 v; mov.v2.u32 v, {9, 2}; call (%r1), f, (v);"},
    {"vector result",
     ".func (.reg .v2 .u64 r) f(.reg .v4 .u16 x) { cvt.u64.u16 r.x, x.w; cvt.u64.u16 r.y, x.y; ret; }",
     ".reg .v4 .u16 v; .reg .v2 .u64 w; mov.v4.u16 v, {1, 2, 3, 4}; call (w), f, (v); cvt.u32.u64 %r1,"
     " w.x; cvt.u32.u64 %r2, w.y;"},
    {"two results",
     ".func (.reg .u32 a, .reg .u32 b) f(.reg .u32 x) { add.u32 a, x, 1; add.u32 b, x, 2; ret; }",
     "call (%r1, %r2), f, (5);"},
    {"result discarded", ".func (.reg .u32 a) f(.reg .u32 x) { add.u32 a, x, 1; ret; }",
     "call (_), f, (5); mov.u32 %r1, 1;"},
    {"constants of other types as arguments",
     ".func (.reg .f32 r) f(.reg .u64 x, .reg .f32 y) { .reg .f32 t; cvt.rn.f32.u64 t, x; add.f32 r, "
     "t, y; ret; }",
     "call (%f1), f, (5, 1.5); mov.b32 %r1, %f1;"},
    {"constant argument by pointer", ".func (.reg .u32 r) f(.reg .u64 x) { cvt.u32.u64 r, x; ret; }",
     "mov.u64 %rd2, f; P: .callprototype (.reg .u32 _) _ (.reg .u64 _); call (%r1), %rd2, (5), P;"},
    {"call by list of targets", ".func (.reg .u32 r) f() { mov.u32 r, 4; ret; }",
     "mov.u64 %rd2, f; T: .calltargets f; call (%r1), %rd2, T;"},
    {"call by table",
     ".func (.reg .u32 r) f(.reg .u32 x) { add.u32 r, x, 4; ret; } .global .u64 table[1] = {f};",
     "ld.global.u64 %rd2, [table]; call (%r1), %rd2, (%r2), table;"},
    {"alias", ".func (.reg .u32 r) f() { mov.u32 r, 4; ret; } .func (.reg .u32 r) g(); .alias g, f;",
     "call (%r1), g;"},
    {"managed attribute", ".global .attribute(.managed) .u32 g = 3;", "ld.global.u32 %r1, [g];"},
    {"attribute first", ".attribute(.managed) .global .u32 g = 3;", "ld.global.u32 %r1, [g];"},
    {"alignment first", ".align 8 .global .u32 g = 3;", "ld.global.u32 %r1, [g];"},
    {"vector initial value", ".global .v2 .u32 g[2] = {{1, 2}, {3, 4}};",
     "ld.global.v2.u32 {%r1, %r2}, [g+8];"},
    {"unsized rows", ".global .u32 g[][2] = {{1}, {3, 4}};",
     "ld.global.v2.u32 {%r1, %r2}, [g]; ld.global.u32 %r3, [g+8];"},
    {"address of a kernel", "", "mov.u64 %rd2, k; setp.ne.u64 %p1, %rd2, 0; mov.u32 %r1, 1;"},
    {"register plus constant", "", "mov.u32 %r5, 3; add.u32 %r1, %r5 + 1, 2;"},
    {"predicate constants", "",
     "mov.pred %p1, 1; and.pred %p2, %p1, -1; selp.u32 %r1, 3, 4, %p2; selp.u32 %r2, 3, 4, 0; "
     "setp.eq.and.u32 %p3, 1, 1, !%p1; selp.u32 %r3, 3, 4, %p3;"},
    {"sinks", "",
     "mov.b64 {_, %r1}, 0x500000003; ld.global.v2.u32 {%r2, _}, [%rd1]; setp.eq.u32 _|%p1, 1, 2; "
     "selp.u32 %r3, 3, 4, %p1;"},
    {"atomic to a sink", "", "atom.global.add.u32 _, [%rd1+16], 1; mov.u32 %r1, 1;"},
    {"spaces in a mnemonic", "", "add .u32 %r1, 1, 2; ld .global .u32 %r2, [ %rd1 + 32 ];"},
    {"unified load", "", "ld.global.u32 %r1, [%rd1+32].unified;"},
    {"debug section", ".section .debug_info { .b32 4 .b8 2, 0 }", "mov.u32 %r1, 1;"},
    {"target in a function", "", ".target sm_90\nmov.u32 %r1, 1;"},
    {"pragmas", ".pragma \"nounroll\";",
     ".pragma \"used_bytes_mask 0xf\"; ld.global.u32 %r1, [%rd1+32]; .pragma \"enable_smem_spilling\";"},
    {"common and weak", ".common .global .u32 a; .weak .global .u32 b = 2; .weak .const .u32 c = 3;",
     "ld.global.u32 %r1, [a]; ld.global.u32 %r2, [b]; ld.const.u32 %r3, [c];"},
    {"visible shared", ".visible .shared .u32 s;", "st.shared.u32 [s], 3; ld.shared.u32 %r1, [s];"},
    {"no return", ".func f() .noreturn { trap; }", "mov.u32 %r1, 1;"},
    {"prefetches", "",
     "prefetch.global.L2::evict_last [%rd1]; prefetch.L1 [%rd1]; prefetchu.L1 [%rd1]; "
     "prefetch.local.L1 [%rd2]; mov.u32 %r1, 1;"},
    {"fences", "",
     "membar.proxy.alias; fence.proxy.alias; fence.proxy.async; fence.proxy.async.global; "
     "fence.proxy.async.shared::cta; fence.sc.cluster; fence.mbarrier_init.release.cluster; membar.gl;"
     " fence.acquire.gpu; mov.u32 %r1, 1;"},
    {"policies", "",
     "createpolicy.range.L2::evict_last.L2::evict_first.b64 %rd2, [%rd1], 128, 256; "
     "createpolicy.cvt.L2.b64 %rd3, %rd2; st.global.L2::cache_hint.u32 [%rd1+32], 2, %rd2; "
     "atom.global.add.L2::cache_hint.u32 %r5, [%rd1+36], 1, %rd2; "
     "ld.global.L1::evict_last.L2::cache_hint.L2::256B.u32 %r1, [%rd1+32], %rd2;"},
    {"wide moves", "",
     ".reg .b128 w; mov.b128 w, {%rd1, 7}; st.global.b128 [%rd1+32], w; ld.global.b128 w, [%rd1+32]; "
     "mov.b128 {%r5, %r6, %r1, %r2}, w;"},
    {"byte moves", "",
     ".reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, 0x04030201; mov.b32 %r1, {b3, b2, b1, b0}; cvt.u32.u8 "
     "%r2, b1;"},
    {"vector to scalar", "",
     ".reg .v2 .b32 v; mov.b64 v, 0x500000003; mov.b64 %rd2, v; mov.b64 {%r1, %r2}, %rd2;"},
    {"half constants", "",
     ".reg .f16 h; .reg .f16x2 x; mov.b16 h, 0x3c00; mov.b32 x, {h, h}; add.f16x2 x, x, x; mov.b32 "
     "%r1, x;"},
    {"single constant as double", "", "mov.f64 %fd1, 0f3FC00000; mov.b64 {%r1, %r2}, %fd1;"},
    {"single constant in arithmetic", ".global .f64 d = 0f3FC00000;",
     "add.f64 %fd1, 0f3FC00000, 0.0; mov.b64 {%r1, %r2}, %fd1; ld.global.v2.u32 {%r3, %r4}, [d];"},
    {"short rows", ".global .align 16 .u32 g[3][2] = {{1}, {3, 4}, {5}};",
     "ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [g];"},
    {"single constant stored and selected", "",
     "st.global.f64 [%rd1+32], 0f3FC00000; ld.global.v2.u32 {%r1, %r2}, [%rd1+32]; "
     "selp.f64 %fd1, 0f3FC00000, 0.0, 1; mov.b64 {%r3, %r4}, %fd1;"},
    {"double constant as single", "", "mov.f32 %f1, 0d3FF8000000000000; mov.b32 %r1, %f1;"},
    {"parameter by register", "",
     "mov.u64 %rd2, out; ld.param.u64 %rd3, [%rd2]; setp.ne.u64 %p1, %rd3, 0; selp.u32 %r1, 1, 0, %p1;"
     " mov.u32 %r5, out; ld.param.u64 %rd3, [%r5]; setp.ne.u64 %p1, %rd3, 0; selp.u32 %r2, 1, 0, %p1;"},
    {"barriers", "",
     "bar.cta.sync 0; barrier.cta.sync.aligned 1, 32; setp.eq.u32 %p1, 0, 1; bar.red.popc.u32 %r1, 0, "
     "!%p1; barrier.cta.red.or.pred %p2, 1, 32, %p1; bar.arrive 2, 64;"},
    {"uniform return", ".func f() { ret.uni; }", "call.uni f; call.uni f, (); mov.u32 %r1, 1;"},
    {"empty body", ".func f() { }", "call f; mov.u32 %r1, 1;"},
    {"names like instructions", "",
     ".reg .u32 add, $x, _y, %1; mov.u32 add, 1; mov.u32 $x, 2; mov.u32 _y, 3; mov.u32 %1, 4; add.u32 "
     "%r1, add, $x; add.u32 %r2, _y, %1;"},
    {"leading zeros in a register", "", "mov.u32 %r01, 3;"},
    {"graph and cluster registers", "",
     "mov.u64 %rd2, %current_graph_exec; cvt.u32.u64 %r1, %rd2; mov.v4.u32 {%r2, %r3, %r4, _}, "
     "%cluster_nctaid;"},
    {"warp size", "", "mov.u32 %r1, WARP_SZ; mov.u32 %r2, WARP_SZ / 2; cvt.u32.u16 %r3, %ntid.x;"},
    {"stack of 32 bits", "",
     "stacksave.u32 %r5; alloca.u32 %r6, 16, 8; st.local.u32 [%r6], 3; ld.local.u32 %r1, [%r6]; "
     "stackrestore.u32 %r5;"},
    {"type before a modifier", "", "add.f32.rn %f1, 1.0, 2.0; mov.b32 %r1, %f1;"},
    {"float bits in integers", "",
     "mov.b32 %r1, 0f3F800000; mov.b64 %rd2, 0d4000000000000000; mov.b64 {_, %r2}, %rd2;"},
    {"memory-mapped and uniform", "",
     "st.mmio.relaxed.sys.global.u32 [%rd1+32], 3; ld.mmio.relaxed.sys.global.u32 %r1, [%rd1+32]; "
     "ldu.global.v2.u32 {%r2, %r3}, [%rd1+40];"},
};

int main(int argc, char **argv)
{
    open_primary();
    for (const auto &form : forms)
        if (argc < 2 || &form - forms == atoi(argv[1]))
            print_run(form.name, kernel_of(ptx_with(form.declarations, form.body).c_str()));
}
