(** The same formulas over the rationals, where Coq can run them, and proofs that they give the values
    of the real ones. *)
From Coq Require Import QArith Qabs Qreals.
From SU Require Import Real.

Module Exact.
  Local Open Scope Q_scope.
  Notation number := Q (only parsing).
  (* Lowest terms keep the numbers short. *)
  Definition add x y := Qred (x + y).
  Definition sub x y := Qred (x - y).
  Local Set Warnings "-notation-overridden".
  Local Infix "+" := add : Q_scope.
  Local Infix "-" := sub : Q_scope.
  Definition of_nat n := inject_Z (Z.of_nat n).
  Definition at_most := Qle_bool.
  Definition greater x y := if at_most x y then y else x.
  Definition abs x := greater (- x) x.

  Load Formulas.
End Exact.

Definition is (q : Q) (r : R) := Q2R q = r.
Definition computes {A B} (related : A -> B -> Prop) (g : A -> Q) (h : B -> R) :=
  forall a b, related a b -> is (g a) (h b).
Definition is_vector : Exact.vector -> vector -> Prop := computes eq.
Definition both {A B C D} (H : A -> B -> Prop) (K : C -> D -> Prop) x y := H (fst x) (fst y) /\ K (snd x) (snd y).
Definition is_row := both is is_vector.

Section Arithmetic.
  Context a x b y (A : is a x) (B : is b y).
  Lemma add_is : is (Exact.add a b) (x + y).
  Proof. unfold is, Exact.add; now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus, A, B. Qed.
  Lemma sub_is : is (Exact.sub a b) (x - y).
  Proof. unfold is, Exact.sub; now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_minus, A, B. Qed.
  Lemma mul_is : is (a * b) (x * y).
  Proof. unfold is; now rewrite Q2R_mult, A, B. Qed.
  Lemma opp_is : is (- a) (- x).
  Proof. unfold is; now rewrite Q2R_opp, A. Qed.
  Lemma div_is : is (a / b) (x / y).
  Proof. unfold is, Qdiv; rewrite Q2R_mult, RMicromega.Q2R_inv_ext, A, <- B; unfold Rdiv; f_equal.
    destruct (Qeq_bool b 0) eqn:Zero; [| easy].
    now rewrite (Qeq_eqR _ _ (Qeq_bool_eq _ _ Zero)), RMicromega.Q2R_0, Rinv_0.
  Qed.
  Lemma at_most_is : Exact.at_most a b = at_most x y.
  Proof.
    apply eq_true_iff_eq; unfold Exact.at_most, at_most; rewrite Qle_bool_iff, <- A, <- B.
    destruct (Rle_dec _ _); split; auto using Rle_Qle; [now intros ?%Qle_Rle | easy].
  Qed.
  Lemma greater_is : is (Exact.greater a b) (Rmax x y).
  Proof. unfold Exact.greater; rewrite at_most_is; now by_cases. Qed.
  Lemma if_is (c d : bool) : c = d -> is (if c then a else b) (if d then x else y).
  Proof. now intros ->; destruct d. Qed.
End Arithmetic.

Lemma abs_is a x : is a x -> is (Exact.abs a) (Rabs x).
Proof. intros; replace (Rabs x) with (Rmax (- x) x) by (by_cases; lra); apply greater_is; auto using opp_is. Qed.

Lemma integer_is n : is (n # 1) (IZR n).
Proof. unfold is, Q2R; simpl; lra. Qed.

Lemma count_is n n' : n = n' -> is (Exact.of_nat n) (INR n').
Proof. intros ->; rewrite INR_IZR_INZ; apply integer_is. Qed.

Lemma same_length {A B} {related : A -> B -> Prop} {l l'} : Forall2 related l l' -> length l = length l'.
Proof. induction 1; simpl; auto. Qed.

Lemma sum_is {A B} (related : A -> B -> Prop) l l' g h :
  Forall2 related l l' -> computes related g h -> is (Exact.sum l g) (sum l' h).
Proof. induction 1; intros G; [apply integer_is | apply add_is; auto]. Qed.

Lemma mean_is {A B} (related : A -> B -> Prop) l l' g h :
  Forall2 related l l' -> computes related g h -> is (Exact.mean l g) (mean l' h).
Proof. intros; apply div_is; eauto using sum_is, count_is, @same_length. Qed.

Lemma dot_is dim a x b y : is_vector a x -> is_vector b y -> is (Exact.dot dim a b) (dot dim x y).
Proof.
  intros A B; apply (sum_is eq); [induction (seq 0 dim); auto |].
  intros ? ? ?; apply mul_is; auto.
Qed.

(** Follows the two formulas down together. *)
Ltac follow :=
  cbv beta zeta;
  lazymatch goal with
  | |- is (Exact.add _ _) _ => apply add_is; follow
  | |- is (Exact.sub _ _) _ => apply sub_is; follow
  | |- is (_ * _) _ => apply mul_is; follow
  | |- is (_ / _) _ => apply div_is; follow
  | |- is (- _) _ => apply opp_is; follow
  | |- is (_ # 1) _ => apply integer_is
  | |- is (Exact.abs _) _ => apply abs_is; follow
  | |- is (Exact.greater _ _) _ => apply greater_is; follow
  | |- is (if _ then _ else _) _ => apply if_is; follow
  | |- is (Exact.of_nat _) _ => apply count_is; follow
  | |- is (Exact.dot _ _ _) _ => apply dot_is; follow
  | |- is (Exact.sum _ _) _ => eapply sum_is; [eassumption | follow]
  | |- is (Exact.mean _ _) _ => eapply mean_is; [eassumption | follow]
  | |- Exact.at_most _ _ = _ => apply at_most_is; follow
  | |- Nat.eqb _ _ = _ => f_equal; follow
  | |- length _ = _ => eapply same_length; eassumption
  | |- computes (both is_row is) _ _ => intros ? ? [[] ?]; follow
  | |- computes is_row _ _ => intros ? ? []; follow
  | |- computes _ _ _ => intros ? ? ?; follow
  | |- is_vector _ _ => assumption || (intros ? ? ->; follow)
  | |- _ => try solve [assumption | reflexivity | match goal with H : _ |- _ => apply H; follow; fail end]
  end.

Ltac expand :=
  unfold Exact.objective, objective, Exact.R_SDU, R_SDU, Exact.R_mixed, R_mixed, Exact.R_SU, R_SU,
    Exact.R_DU, R_DU, Exact.R_SD, R_SD, Exact.L, L, Exact.J, J, Exact.gap, gap, Exact.residual, residual,
    Exact.mix, mix, Exact.pi_D, pi_D, Exact.pi_S, pi_S, Exact.m, m.

Theorem exact_losses :
  Forall2 (computes is)
    [Exact.squared; Exact.squared_even; Exact.squared_slope; Exact.squared_conjugate; Exact.double_hinge;
     Exact.double_hinge_even; Exact.double_hinge_slope; Exact.double_hinge_conjugate; Exact.hinge; Exact.zero_one]
    [squared; squared_even; squared_slope; squared_conjugate; double_hinge;
     double_hinge_even; double_hinge_slope; double_hinge_conjugate; hinge; zero_one].
Proof.
  repeat constructor; intros a x ?;
    lazymatch goal with |- is (?g _) (?h _) => unfold g, h; follow end.
Qed.

Theorem exact_labelled_risk l l' points points' :
  computes is l l' -> Forall2 (both is eq) points points' ->
  is (Exact.mean points (Exact.labelled_loss l (fun z => z))) (mean points' (labelled_loss l' (fun z => z))).
Proof.
  intros Loss ?; eapply mean_is; [eassumption |]. intros ? ? [].
  unfold Exact.labelled_loss, labelled_loss; follow.
Qed.

Theorem exact_risk {A B} (related : A -> B -> Prop) l l' pi pi' f f' s s' d d' u u' :
  computes is l l' -> is pi pi' -> computes related f f' ->
  Forall2 related s s' -> Forall2 related d d' -> Forall2 related u u' ->
  is (Exact.R_SDU l pi f s d u) (R_SDU l' pi' f' s' d' u').
Proof. intros; expand; follow. Qed.

Theorem exact_objective dim l l' pi pi' s s' d d' u u' lambda lambda' w w' :
  computes is l l' -> is pi pi' -> is lambda lambda' -> is_vector w w' ->
  Forall2 is_vector s s' -> Forall2 is_vector d d' -> Forall2 is_vector u u' ->
  is (Exact.objective dim l pi s d u lambda w) (objective dim l' pi' s' d' u' lambda' w').
Proof. intros; apply add_is; [apply (exact_risk is_vector); try easy |]; follow. Qed.

Theorem exact_J dim e e' rows rows' v v' lambda lambda' w w' :
  computes is e e' -> Forall2 is_row rows rows' -> is_vector v v' -> is lambda lambda' -> is_vector w w' ->
  is (Exact.J dim e rows v lambda w) (J dim e' rows' v' lambda' w').
Proof. intros; expand; follow. Qed.

Theorem exact_gap dim e e' c c' sloped sloped' v v' lambda lambda' w w' :
  computes is e e' -> computes is c c' -> Forall2 (both is_row is) sloped sloped' ->
  is_vector v v' -> is lambda lambda' -> is_vector w w' ->
  is (Exact.gap dim e c sloped v lambda w) (gap dim e' c' sloped' v' lambda' w').
Proof. intros; expand; follow. Qed.
