(** The three trainable losses, their even parts and their conjugates. *)
From SU Require Export Real.

Definition convex (g : R -> R) :=
  forall x y t, 0 <= t <= 1 -> g (t * x + (1 - t) * y) <= t * g x + (1 - t) * g y.
(** Clause 2.2. *)
Definition trainable (l : R -> R) := convex l /\ forall z, l z - l (- z) = - z.
(** Clause 2.3: [e] is the even part of [l]. *)
Definition splits (l e : R -> R) := forall z, l z = e z - z / 2 /\ e (- z) = e z.
(** Clause 2.3: on its domain, [conjugate a] is at least a·z − e(z), and equals it at the slope. *)
Definition conjugates (e conjugate : R -> R) (domain : R -> Prop) (slope : R -> R) :=
  (forall a z, domain a -> a * z <= e z + conjugate a) /\
  (forall z, domain (slope z) /\ slope z * z = e z + conjugate (slope z)).

Definition logistic z := ln (1 + exp (- z)).
Definition logistic_even z := ln (2 * cosh (z / 2)).
Definition logistic_slope z := tanh (z / 2) / 2.
(** 0·ln 0 is 0, whatever ln 0 is. *)
Definition logistic_conjugate a := (1 / 2 + a) * ln (1 / 2 + a) + (1 / 2 - a) * ln (1 / 2 - a).
Definition within_half a := - (1 / 2) <= a <= 1 / 2.

(** Clauses 2.2, 2.3. *)
Theorem trainable_iff_even_part l : trainable l <-> exists e, splits l e /\ convex e.
Proof.
  split.
  - intros [Convex Identity]; exists (fun z => l z + z / 2); split.
    + intros z; specialize (Identity z); lra.
    + intros x y t T; specialize (Convex x y t T); lra.
  - intros (e & Splits & Convex); split.
    + intros x y t T; rewrite !(fun z => proj1 (Splits z)); specialize (Convex x y t T); lra.
    + intros z; destruct (Splits z), (Splits (- z)); lra.
Qed.

Lemma conjugates_convex {e conjugate domain slope} : conjugates e conjugate domain slope -> convex e.
Proof.
  intros [Below Touches] x y t T; destruct (Touches (t * x + (1 - t) * y)) as [D Equal].
  pose proof (Rmult_le_compat_l t _ _ (proj1 T) (Below _ x D)).
  pose proof (Rmult_le_compat_l (1 - t) _ _ ltac:(lra) (Below _ y D)). lra.
Qed.

(** Clause 2.3. *)
Theorem squared_parts :
  splits squared squared_even /\ conjugates squared_even squared_conjugate (fun _ => True) squared_slope.
Proof.
  unfold splits, conjugates, squared, squared_even, squared_conjugate, squared_slope.
  repeat split; try lra. intros a z _; pose proof (pow2_ge_0 (z - 2 * a)); lra.
Qed.

(** Clause 2.3. *)
Theorem double_hinge_parts :
  splits double_hinge double_hinge_even /\
  conjugates double_hinge_even double_hinge_conjugate within_half double_hinge_slope.
Proof.
  unfold splits, conjugates, within_half, double_hinge, double_hinge_even, double_hinge_conjugate.
  split; [| split]; [intros z; by_cases; lra | intros a z []; by_cases; nra |].
  intros z; remember (double_hinge_slope z) as a eqn:H; revert H; unfold double_hinge_slope.
  by_cases; intros ->; lra.
Qed.

Lemma ln_quotient x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. intros; unfold Rdiv; rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat. Qed.

Lemma gibbs p x total : 0 <= p -> 0 < total -> p * (x - ln total - ln p) <= exp x / total - p.
Proof.
  intros [P | <-] T; pose proof (Rdiv_lt_0_compat _ _ (exp_pos x) T) as Q; [| lra].
  pose proof (exp_ineq1_le (ln (exp x / total / p))) as H.
  rewrite exp_ln, !ln_quotient, ln_exp in H by auto using Rdiv_lt_0_compat, exp_pos.
  apply (Rmult_le_compat_l p) in H; [| lra].
  replace (p * (exp x / total / p)) with (exp x / total) in H by (field; lra). lra.
Qed.

(** Clause 2.3. *)
Theorem logistic_parts :
  splits logistic logistic_even /\ conjugates logistic_even logistic_conjugate within_half logistic_slope.
Proof.
  set (total z := exp (z / 2) + exp (- (z / 2))).
  assert (Even : forall z, logistic_even z = ln (total z))
    by (intros; unfold logistic_even, cosh, total; f_equal; lra).
  assert (T : forall z, 0 < total z) by (intros; apply Rplus_lt_0_compat; apply exp_pos).
  assert (One : forall z, exp (z / 2) / total z + exp (- (z / 2)) / total z = 1)
    by (intros z; specialize (T z); unfold total in *; field; lra).
  unfold logistic_conjugate, within_half; split; [| split].
  - intros z; rewrite !Even; split.
    + rewrite <- (ln_exp (z / 2)), <- ln_quotient by auto using exp_pos. unfold logistic; f_equal.
      rewrite <- exp_0; unfold total, Rdiv at 1; rewrite <- exp_Ropp, Rmult_plus_distr_r, <- !exp_plus.
      f_equal; f_equal; lra.
    + unfold total; rewrite Rplus_comm; do 3 f_equal; lra.
  - intros a z A; rewrite Even; specialize (One z).
    pose proof (gibbs (1 / 2 + a) (z / 2) _ ltac:(lra) (T z)).
    pose proof (gibbs (1 / 2 - a) (- (z / 2)) _ ltac:(lra) (T z)). lra.
  - intros z; rewrite Even; specialize (T z).
    assert (1 / 2 + logistic_slope z = exp (z / 2) / total z /\
            1 / 2 - logistic_slope z = exp (- (z / 2)) / total z) as [Plus Minus]
      by (unfold logistic_slope, tanh, sinh, cosh, total in *; split; field; lra).
    pose proof (fun x => Rdiv_lt_0_compat _ _ (exp_pos x) T) as Positive.
    split; [pose proof (Positive (z / 2)); pose proof (Positive (- (z / 2))); lra |].
    rewrite Plus, Minus, !ln_quotient, !ln_exp, <- Plus, <- Minus by auto using exp_pos. lra.
Qed.

(** Clause 2.2. *)
Theorem three_losses_are_trainable : trainable squared /\ trainable logistic /\ trainable double_hinge.
Proof.
  destruct squared_parts, logistic_parts, double_hinge_parts.
  rewrite !trainable_iff_even_part; repeat split; eauto using conjugates_convex.
Qed.
